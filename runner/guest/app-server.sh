# Starts Codex in the world that setup left.
repository=$1 codex=$2 codex_home=$3
shift 3
# Codex looks for these two parts of the outfit in its home alone.
[[ -L $codex_home/AGENTS.md ]] || {
  mkdir -p "$codex_home/plugins" && ln -sn /etc/codex/plugins "$codex_home/plugins/cache"
  ln -s /etc/codex/AGENTS.md "$codex_home/AGENTS.md"
} 2>/dev/null
source /etc/profile >&2
[[ -d $repository ]] || mkdir "$repository"
cd "$repository"
CODEX_HOME=$codex_home exec "$codex/bin/codex" app-server "$@"
