# Moves a repository's HEAD to a commit that the store has, and leaves its files alone. With a branch, that is a commit of
# the remote's; with `merge`, commits that only the workspace has are kept. Prints what pointers.sh does.
set -euo pipefail
source /slipway/scripts/pointers.sh
repository=$1 store=/slipway/store${2:+/folder$2} start=$3 commit=$4 branch=$5 how=$6
git() { command git -c core.hooksPath=/dev/null -c gc.auto=0 -c maintenance.auto=false "$@"; }
# The agent may have removed its .git, and the files do not depend on it.
cd "$repository" 2>/dev/null && git --git-dir .git rev-parse 2>/dev/null || exit 0

head=$(git rev-parse --verify --quiet HEAD) || head=
if ! git rev-list --quiet --objects "$commit" --not --all 2>/dev/null; then
  printf '%s\n' "$commit" ${start:+"^$start"} | git --git-dir "$store" pack-objects --quiet --revs --window 0 --stdout |
    git index-pack --stdin >/dev/null
fi

target=$commit
if [[ $how == merge && $head ]] && ! git merge-base --is-ancestor "$head" "$commit" &&
  tree=$(git merge-tree --write-tree "$head" "$commit" 2>/dev/null); then
  target=$(git commit-tree "$tree" -p "$head" -p "$commit" -m "Merge origin/$branch")
fi
if [[ $branch ]]; then
  # A branch named like the first part of this one's name would be in its way.
  git update-ref "refs/remotes/origin/$branch" "$commit" 2>/dev/null || true
  if git update-ref "refs/heads/$branch" "${head:-$target}" 2>/dev/null; then git symbolic-ref HEAD "refs/heads/$branch"; fi
fi
git reset --quiet --mixed "$target"
[[ $how != merge ]] || list_pointers "${head:-$(git hash-object -t tree /dev/null)}" "$target"
