# Prints a repository's branches, an empty line, and its latest commits.
cd "$1" || exit
git for-each-ref --sort=-committerdate --count=2000 --format='%(refname:lstrip=3)' refs/remotes/origin | grep -vx HEAD
echo
git log --no-show-signature --max-count "$2" --format='%H %<(200,trunc)%s' 2>/dev/null || true
