# Refreshes the repository's own index, so that the agent's first `git status` does not read every file.
git -C "$1" update-index -q --refresh >/dev/null 2>&1 || true
