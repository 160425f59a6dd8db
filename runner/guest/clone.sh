# Clones the runner's mirror into a new workspace, and prints what pointers.sh does. The commit is empty for a
# repository that has none, and the URL for a plain folder. The other arguments are submodules, each as its directory
# under .git, its URL and its mirror.
set -euo pipefail
source /slipway/scripts/pointers.sh
repository=$1 mirror=/slipway/mirror$2 url=$3 branch=$4 commit=$5
shift 5

[[ $url ]] || exec mkdir "$repository"
git init --quiet --initial-branch "$branch" "$repository"
cd "$repository"
git remote add origin "$url"
git fetch --quiet --update-shallow "$mirror" '+refs/heads/*:refs/remotes/origin/*' '+refs/tags/*:refs/tags/*'
[[ $commit ]] || exit 0
git checkout --quiet -B "$branch" "$commit"
git branch --quiet --set-upstream-to "origin/$branch"
git remote set-head origin "$branch"
list_pointers "$(git hash-object -t tree /dev/null)" "$commit"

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
