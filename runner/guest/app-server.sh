# Starts Codex in the world that setup left.
repository=$1 codex=$2 codex_home=$3
source /etc/profile >&2
[[ -d $repository ]] || mkdir "$repository"
cd "$repository"
CODEX_HOME=$codex_home exec "$codex/bin/codex" app-server
