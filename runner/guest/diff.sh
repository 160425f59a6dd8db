# Writes a turn's changes and the whole task's into the store's `out`, each as a file list and a patch.
source /slipway/scripts/store.sh
limit=$1 commit=$2 merge_base=$3 first=$4 before=$5 after=$6
out=$GIT_DIR/out
mkdir -p "$out"

write_changes() {
  git diff-tree -r -M -z --raw --numstat "$2" "$3" >"$out/$1.list"
  # 141 is Git meeting the end of the pipe; the runner sees from the size that the patch was cut.
  { git diff-tree -r -M --patch --binary "$2" "$3" || (($? == 141)); } | head -c "$((limit + 1))" >"$out/$1.patch"
}
write_changes turn "$before" "$after"

# The whole task is what a commit on the merge base would hold: only paths that the task touched, so nothing that
# setup left behind, and with the repository's own rules for line endings.
empty=$(git hash-object -t tree /dev/null)
touched() { git diff-tree -r -z --name-only "$@" "$first" "$after"; }
mkdir -p /tmp/rules/refs
cp "$GIT_DIR/HEAD" /tmp/rules
tree=$(
  export GIT_OBJECT_DIRECTORY=$GIT_DIR/objects GIT_DIR=/tmp/rules
  git read-tree "${commit:-$empty}" &&
    touched --diff-filter=D | git update-index -z --force-remove --stdin &&
    touched --diff-filter=d | git update-index -z --add --remove --replace --stdin &&
    git write-tree
)
write_changes task "${merge_base:-$empty}" "$tree"
