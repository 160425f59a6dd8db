# Prints how many bytes are in the files that were written since a time, given in seconds since 1970.
find /workspace ~ /tmp /slipway/codex-home -type f -newerct "@$1" -printf '%b\n' 2>/dev/null |
  { total=0; while read -r blocks; do total=$((total + blocks * 512)); done; echo "$total"; }
