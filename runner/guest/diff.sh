# Writes a turn's changes and the whole task's into the store's `out`, each as a file list, a patch, the sizes of its
# files and their contents. Prints the commits that have not been pushed.
source /slipway/scripts/store.sh
source /slipway/scripts/submodules.sh
source /slipway/scripts/task-tree.sh
limit=$1 most_commits=$2 commit=$3 merge_base=$4 head=$5 pushed=$6
read -r -d '' first before after < <(git rev-parse "$7" "$8" "$9") || true
out=/slipway/store/out
mkdir -p "$out"

write_changes() {
  local name=$out/$1$suffix
  git diff-tree -r -M -z --raw --numstat "$2" "$3" >"$name.list"
  # 141 is Git meeting the end of the pipe; the runner sees from the size that the patch was cut.
  { git diff-tree -r -M --patch --binary "$2" "$3" || (($? == 141)); } | head -c "$((limit + 1))" >"$name.patch"
  # A text's earlier side is in the patch, so only a binary file's is kept. The smallest come first, for as long as they fit.
  git diff-tree -r -M --raw --numstat "$2" "$3" |
    awk '/^:/ { old[++files] = $3; new[files] = $4; next } { seen++; print new[seen], 1; print old[seen], $1 == "-" }' |
    git cat-file --batch-check='%(objectname) %(objectsize) %(rest)' | sort -u -k 2,2n -k 1,1 -k 3,3r |
    awk -v room="$limit" '$2 != "missing" && !done[$1]++ { kept = $3 && (room -= $2 + 2) >= 0; print $1, $2, kept }' >"$name.sizes"
  awk '$3 { print $1 }' "$name.sizes" | git cat-file --batch= >"$name.contents"
}

# Prints the task's tree with the base's files for each submodule that the base has moved and the task has left alone.
level_submodules() (
  set -e
  task=$1 base=$2
  [[ $commit && $merge_base != "$commit" ]] || exec echo "$task"
  git diff-tree -r -z "$commit" "$merge_base" | sed -znE 'N; s/^:(160000 \w+|\w+ 160000) [^\x00]*\x00//p' >/tmp/moved
  [[ -s /tmp/moved ]] || exec echo "$task"
  export GIT_INDEX_FILE=/tmp/level
  git read-tree "$task"
  while IFS= read -r -d '' path; do
    git diff-tree -r --quiet "$first" "$after" -- "$path" || continue
    git ls-files -z -- "$path" | git update-index -z --force-remove --stdin
    git ls-tree -r -z "$base" -- "$path" | git update-index -z --index-info
  done </tmp/moved
  git write-tree
)

from=$(with_submodules "$before" "$first")
to=$(with_submodules "$after" "$first")
write_changes turn "$from" "$to" &
writing_turn=$!
tree=$(task_tree "$commit" "$first" "$after" "$merge_base" "$pushed")
base=$(with_submodules "${merge_base:-$(empty_tree)}" "$first")
tree=$(level_submodules "$tree" "$base")
# After a first turn, the two are mostly the same.
if [[ $tree == "$to" && $(git rev-parse "$base^{tree}") == "$from" ]]; then
  wait "$writing_turn"
  for part in list patch sizes contents; do cp "$out"/{turn,task}"$suffix.$part"; done
else
  write_changes task "$base" "$tree"
  wait "$writing_turn"
fi

[[ -z $head ]] || git log --ignore-missing --no-merges --max-count "$most_commits" --format='%H %<(100,trunc)%s' \
  "$head" ${merge_base:+"^$merge_base"} ${pushed:+"^$pushed"} -- | cut -b 1-150
