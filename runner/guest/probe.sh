# Proves that Codex, Git and the way out all work in a sandbox.
set -euo pipefail
codex=$1 port=$2

git --version >/dev/null
exec 3<>"/dev/tcp/127.0.0.1/$port"
"$codex/bin/codex" --version
