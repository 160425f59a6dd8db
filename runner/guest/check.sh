# Runs one check in the world that setup left.
exec 2>&1
source /etc/profile
cd "$1" && exec /bin/bash -o pipefail -c "$2"
