# Moves a workspace from its snapshot's commit to another, and keeps what setup left behind.
set -euo pipefail
repository=$1 branch=$2 commit=$3
cd "$repository"
git() { command git -c core.hooksPath=/dev/null -c gc.auto=0 -c maintenance.auto=false --literal-pathspecs "$@"; }

git fetch --quiet --update-shallow --no-recurse-submodules /slipway/mirror "$commit"
git update-ref "refs/remotes/origin/$branch" "$commit"
if ! git checkout --quiet -B "$branch" "$commit" 2>/dev/null; then
  # Setup and the new commits touched the same files. For those files, the commits win.
  git diff-tree -r -z --name-only "$(git rev-parse --verify --quiet HEAD || git hash-object -t tree /dev/null)" "$commit" |
    git restore --source "$commit" --staged --worktree --pathspec-from-file - --pathspec-file-nul
  git checkout --quiet -B "$branch" "$commit"
fi
git branch --quiet --set-upstream-to "origin/$branch"
