# Takes a repository's files from the newest checkpoint to another tree. It touches only those that differ, and refuses
# before it touches any if one of them has changed since. Prints the first few, and the first few that match a pattern.
source /slipway/scripts/store.sh
now=$(git rev-parse "$1")
[[ $now != "$2" ]] || exit 0
git update-index -q --ignore-submodules --refresh >/dev/null || true
git read-tree -m -u "$now" "$2"
git diff-tree -r --name-only "$now" "$2" >/tmp/moved
{ head -n 30 /tmp/moved && { grep -E -m 10 "$3" /tmp/moved || true; }; } | sort -u
