# Records a repository's files as a Git tree. Prints the tree, the merge base with the base branch, and then any
# files that were left out. With `reset` it first takes the tracked files from the base commit.
source /slipway/scripts/store.sh
mode=$1 branch=$2 commit=$3 room=$4

if [[ $mode == reset && $commit ]]; then git read-tree --reset "$commit"; fi
if [[ $mode != next ]]; then git update-index -q --ignore-submodules --refresh >/dev/null || true; fi

ignored_in() { GIT_INDEX_FILE=$1 git ls-files -z --cached --ignored --exclude-standard | sort -zu; }

# An ignored file counts exactly while the repository tracks it.
: >/tmp/forced
if [[ -f .git/index ]] && ignored_in "$PWD/.git/index" >/tmp/tracked 2>/dev/null; then
  ignored_in "$GIT_DIR/index" >/tmp/recorded
  comm -z -23 /tmp/tracked /tmp/recorded >/tmp/forced
  comm -z -13 /tmp/tracked /tmp/recorded | git update-index -z --force-remove --stdin
fi

# Git stops at a nested repository unless the index has a path inside it. Give it one, which then shows as deleted.
for _ in 1 2 3 4 5 6 7 8; do
  git ls-files -z --others --exclude-standard >/tmp/new
  grep -z '/$' /tmp/new >/tmp/nested || break
  sed -z "s|.*|100644 $(git hash-object -w /dev/null)\t&.slipway-way-in|" /tmp/nested | git update-index -z --replace --index-info
done

git diff-files -z --name-only --ignore-submodules=dirty --diff-filter=D | git update-index -z --force-remove --stdin
git diff-files -z --name-only --ignore-submodules=dirty | cat - /tmp/new /tmp/forced >/tmp/changed
: >/tmp/left-out

can_record() {
  [[ -L $1 || -d $1 || ! -e $1 ]] && return
  [[ -f $1 && -r $1 ]] && { ((bytes <= room)) || (($(stat -c %s -- "$1") <= 1048576)); }
}
record() { git update-index -z --add --remove --replace --stdin; }

bytes=$({ du --bytes --total --summarize --files0-from /tmp/changed 2>/dev/null || true; } | tail -n 1 | cut -f 1)
if ((bytes > room)) || ! record </tmp/changed 2>/dev/null; then
  while IFS= read -r -d '' file; do
    if can_record "$file"; then printf '%s\0' "$file"; else printf '%q\n' "$file" >>/tmp/left-out; fi
  done </tmp/changed | record
fi
git write-tree

# The agent's history can move the merge base, but only to a commit that the remote has. The starting commit is a
# candidate too, in case the branch was rewritten.
merge_base() {
  local head tip base
  head=$(git --git-dir .git rev-parse --verify --quiet HEAD) && [[ $head != "$commit" ]] &&
    tip=$(git --git-dir /slipway/mirror rev-parse --verify --quiet "refs/heads/$branch") &&
    base=$(GIT_ALTERNATE_OBJECT_DIRECTORIES=$PWD/.git/objects git merge-base "$head" "$tip" "$commit") &&
    git rev-parse --verify --quiet "$base^{commit}"
}
merge_base 2>/dev/null || echo "$commit"
head -n 5 /tmp/left-out
