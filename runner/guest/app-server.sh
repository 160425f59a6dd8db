# Starts Codex in the world that setup left.
repository=$1 codex=$2 codex_home=$3
shift 3
# Codex looks for these parts of the outfit in its home alone.
[[ -d $codex_home/memory-requests ]] || {
  mkdir -p "$codex_home"/{plugins,memory-requests} && ln -sn /etc/codex/plugins "$codex_home/plugins/cache"
  ln -s /etc/codex/{AGENTS.md,memories_v2} "$codex_home"
} 2>/dev/null
source /etc/profile >&2
[[ -d $repository ]] || mkdir "$repository"
cd "$repository"
CODEX_HOME=$codex_home exec "$codex/bin/codex" app-server "$@"
