# Prints a tar archive of the thread's records that have changed since a time, given in seconds since 1970.
cd /slipway/layer || exit
# 1 is tar's word for a file that changed while it was read: a thread's record only grows.
find codex/sessions -type f -newerct "@$1" -print0 2>/dev/null |
  bash /slipway/scripts/pack.sh --null --files-from - || (($? == 1))
