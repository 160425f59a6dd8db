# Clones the runner's mirror into a new workspace. The commit is empty for a repository that has none.
set -euo pipefail
repository=$1 url=$2 branch=$3 commit=$4

git init --quiet --initial-branch "$branch" "$repository"
cd "$repository"
git remote add origin "$url"
git fetch --quiet --update-shallow /slipway/mirror '+refs/heads/*:refs/remotes/origin/*' '+refs/tags/*:refs/tags/*'
[[ $commit ]] || exit 0
git checkout --quiet -B "$branch" "$commit"
git branch --quiet --set-upstream-to "origin/$branch"
git remote set-head origin "$branch"
