# Prints a tar archive with a Git pack of the checkpoints that the arguments name, as for `git rev-list`.
set -euo pipefail
# Git writes a pack among the objects that it takes for its own, and the store is read-only here.
cd /slipway/layer
mkdir -p packs git/{objects,refs}
echo 'ref: refs/heads/none' >git/HEAD
printf '%s\n' "$@" | GIT_DIR=git GIT_ALTERNATE_OBJECT_DIRECTORIES=/slipway/store/objects \
  git -c pack.compression=1 pack-objects --quiet --revs --window 0 packs/pack >/dev/null
source /slipway/scripts/pack.sh packs
