# Moves a repository from one commit to another, and keeps what setup left behind, committed or not. Prints what
# pointers.sh does, and `lock:PATH` for the first few changed files that match a pattern.
set -euo pipefail
source /slipway/scripts/pointers.sh
repository=$1 mirror=/slipway/mirror$2 from=$3 branch=$4 commit=$5 lock_file=$6
cd "$repository"
git() { command git -c core.hooksPath=/dev/null -c gc.auto=0 -c maintenance.auto=false -c submodule.recurse=false "$@"; }

# A ref `a` is in the way of `a/b`, and the reverse.
set_ref() {
  local ref
  git for-each-ref --format='%(refname)' "$1/${branch%%/*}" | while read -r ref; do
    [[ $ref != "$1/$branch"/* && $1/$branch != "$ref"/* ]] || git update-ref --no-deref -d "$ref"
  done
  git update-ref "$1/$branch" "$commit"
}

git fetch --quiet --force --prune --tags --update-shallow --no-recurse-submodules "$mirror" \
  '+refs/heads/*:refs/remotes/origin/*' "$commit" ${from:+"$from"}
from=${from:-$(git hash-object -t tree /dev/null)}

if ! git read-tree -m -u "$from" "$commit" 2>/dev/null; then
  # Setup and the new commits touched the same files. For those files, the commits win.
  GIT_INDEX_FILE=$(mktemp -u) && export GIT_INDEX_FILE
  git read-tree "$from"
  git read-tree --reset -u "$from" "$commit"
  rm "$GIT_INDEX_FILE" && unset GIT_INDEX_FILE
  git diff-tree -r -z "$from" "$commit" | sed -zE 'N; s/^:\w+ (\w+) \w+ (\w+) \w\x00/\1 \2\t/' | git update-index -z --index-info
  git update-index -q --refresh >/dev/null || true
fi

# The branch that is left behind is what `git diff main...` compares with, so it follows its remote too.
if left=$(git symbolic-ref --quiet --short HEAD) && tip=$(git rev-parse --verify --quiet "refs/remotes/origin/$left"); then
  git update-ref "refs/heads/$left" "$tip"
fi
set_ref refs/remotes/origin
set_ref refs/heads
git symbolic-ref HEAD "refs/heads/$branch"
git branch --quiet --set-upstream-to "origin/$branch"

list_pointers "$from" "$commit"
sed -zn 'n; p' /tmp/moved | { grep -zE "$lock_file" || true; } | sed -zn '1,10s/^/lock:/p'
