# Clones the runner's mirror into a new workspace. The commit is empty for a repository that has none.
# The other arguments are local submodules, each as its directory under .git, its URL and its mirror.
set -euo pipefail
repository=$1 url=$2 branch=$3 commit=$4
shift 4

git init --quiet --initial-branch "$branch" "$repository"
cd "$repository"
git remote add origin "$url"
git fetch --quiet --update-shallow /slipway/mirror '+refs/heads/*:refs/remotes/origin/*' '+refs/tags/*:refs/tags/*'
[[ $commit ]] || exit 0
git checkout --quiet -B "$branch" "$commit"
git branch --quiet --set-upstream-to "origin/$branch"
git remote set-head origin "$branch"

# `git clone` wants a path to exist before it applies `insteadOf`. With a submodule's Git directory in place, as after
# `git submodule deinit`, `git submodule update --init` has nothing to clone.
while (($# > 0)); do
  directory=$PWD/.git/$1 url=$2 mirror=$3
  shift 3
  mkdir -p "${directory%/*}"
  git clone --quiet --no-checkout --separate-git-dir "$directory" "file://$mirror" "$(mktemp -d)"
  git config --file "$directory/config" remote.origin.url "$url"
  git config --file "$directory/config" --unset core.worktree || true
done
