# Runs a custom tool's command in the world that setup left. Its arguments are on standard input.
source /etc/profile </dev/null >&2
cd "$1" && exec /bin/bash --norc -o pipefail -c "$2"
