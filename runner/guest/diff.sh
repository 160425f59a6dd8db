# Writes a turn's changes and the whole task's into the store's `out`, each as a file list and a patch.
source /slipway/scripts/store.sh
source /slipway/scripts/submodules.sh
limit=$1
set -- "$1" "$2" "$3" $(git rev-parse "$4" "$5" "$6")
commit=$(with_submodules "${2:-$(empty_tree)}" "$4")
merge_base=$(with_submodules "${3:-$(empty_tree)}" "$4")
first=$(with_submodules "$4" "$4")
before=$(with_submodules "$5" "$4")
after=$(with_submodules "$6" "$4")
out=/slipway/store/out
copies=$GIT_DIR/copies
rm -rf "$copies"
mkdir -p "$out" "$copies"

write_changes() {
  git diff-tree -r -M -z --raw --numstat "$2" "$3" >"$out/$1$suffix.list"
  # 141 is Git meeting the end of the pipe; the runner sees from the size that the patch was cut.
  { git diff-tree -r -M --patch --binary "$2" "$3" || (($? == 141)); } | head -c "$((limit + 1))" >"$out/$1$suffix.patch"
}
write_changes turn "$before" "$after"

# The whole task is what a commit on the merge base would hold: only paths that the task touched, so nothing that
# setup left behind, and with the repository's own rules for line endings.
git diff-tree -r -z "$first" "$after" | sed -zE 'N; s/^:\w+ (\w+) \w+ (\w+) \w\x00/\1 \2\t/' >/tmp/touched
mkdir -p /tmp/rules/refs
cp "$GIT_DIR/HEAD" /tmp/rules
with_rules() { GIT_OBJECT_DIRECTORY=$GIT_DIR/objects GIT_DIR=/tmp/rules git "$@"; }

# Git applies those rules only to files. The live ones may have changed since the checkpoint, so it gets copies.
cd "$copies"
export GIT_WORK_TREE=$copies GIT_INDEX_FILE=/tmp/after
git read-tree "$after"
sed -zn 's/^100[^\t]*\t//p' /tmp/touched |
  with_rules check-attr -z --cached --stdin text eol crlf ident working-tree-encoding |
  sed -zE 'N; N; /\x00(unspecified|unset)$/d; s/\x00.*//' | sort -zu >/tmp/converted
git ls-files -z | sed -znE '/(^|\/)\.gitattributes$/p' | cat - /tmp/converted | git checkout-index -z --force --stdin

# A file that is converted keeps its old entry until then, since `text=auto` spares one that already had CRLF.
GIT_INDEX_FILE=/tmp/task
git read-tree "$commit"
declare -A is_converted
while IFS= read -r -d '' path; do is_converted[$path]=yes; done </tmp/converted
while IFS= read -r -d '' entry; do
  [[ ${is_converted[${entry#*$'\t'}]-} ]] || printf '%s\0' "$entry"
done </tmp/touched | git update-index -z --index-info
with_rules update-index -z --add --replace --stdin </tmp/converted
tree=$(git write-tree)
find "$copies" -mindepth 1 -delete
write_changes task "$merge_base" "$tree"
