# Prints a tar archive of what differs from the earlier files, and lists what is gone.
set -e
"$1" /slipway/scripts/difference.ts
source /slipway/scripts/pack.sh --no-recursion --null --files-from /slipway/lists/changed
