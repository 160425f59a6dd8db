# Prints a tar archive of the thread's records that have changed since a time, and of the checkpoints that the other
# arguments name, as for `git rev-list`.
set -euo pipefail
since=$1
shift
: >/tmp/members
mkdir /tmp/packs
if (($# > 0)); then
  # Git writes a pack among the objects that it thinks are its own, and the store is read-only here.
  mkdir -p /tmp/git/{objects,refs} && echo 'ref: refs/heads/none' >/tmp/git/HEAD
  printf '%s\n' "$@" | GIT_DIR=/tmp/git GIT_ALTERNATE_OBJECT_DIRECTORIES=/slipway/store/objects \
    git -c pack.compression=1 pack-objects --quiet --revs --window 0 /tmp/packs/pack >/dev/null
fi
cd /slipway/layer
[[ ! -d codex/sessions ]] || find codex/sessions -type f -newerct "@$since" -print0 >/tmp/members

# 1 is tar's word for a file that changed while it was read: a thread's record only grows.
bash /slipway/scripts/pack.sh --null --files-from /tmp/members --directory /tmp packs || (($? == 1))
