# Refreshes the repository's own index, so that the agent's first `git status` does not read every file. With a commit,
# prints the first few of its files that have been changed or deleted.
git -C "$1" update-index -q --refresh >/dev/null 2>&1
[[ -z $2 ]] || git -C "$1" -c core.quotePath=false diff-index --name-only --diff-filter=a "$2" -- 2>/dev/null | head -n 100
exit 0
