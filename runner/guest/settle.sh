# Refreshes the repository's own index, so that the agent's first `git status` does not read every file. With a commit,
# prints the first few of its files that have been changed or deleted.

# Git does not trust an index about files that were written in the same second, so each task would read those again.
# If they are many, that second is waited out.
printf -v began '%(%s)T'
if (($(git -C "$1" ls-files --debug 2>/dev/null | grep -ac "^  mtime: $began:") > 250)); then
  while printf -v now '%(%s)T' && ((now == began)); do sleep 0.05; done
fi
git -C "$1" update-index -q --refresh >/dev/null 2>&1
[[ -z $2 ]] || git -C "$1" -c core.quotePath=false diff-index --name-only --diff-filter=a "$2" -- 2>/dev/null | head -n 100
exit 0
