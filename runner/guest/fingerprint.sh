# On an overlay, all that was written to a workspace is in its upper directory, which is mostly far smaller.

# Prints what differs after any later change to the workspace, since no program can set an inode's time of change.
# Fails where it cannot vouch for that: without an overlay, or if the last change is so close to the given second that
# the next could get the same time. It also gives up on so many files that asking Git would be as quick.
fingerprint() {
  [[ -d /slipway/upper ]] &&
    find /slipway/upper -mindepth 1 \( -path /slipway/upper/workspace -o -path '/slipway/upper/workspace/*' \) \
      -printf '%C@ %i\n' -o -prune 2>/dev/null |
    awk -v now="$1" '$1 >= now - 1 || NR > 5000 { exit 1 } { print }' | sha256sum
}
