# Fetches a repository's Git LFS files, and moves the named submodules to their commits, with the settings and variables
# that setup left. Prints `missing:PATH` for one that has never been checked out and cannot be.
source /etc/profile >&2
cd "$1" || exit
shift
git() { command git -c core.hooksPath=/tmp/no-hooks -c gc.auto=0 -c maintenance.auto=false "$@"; }
submodule() { git --literal-pathspecs submodule --quiet "$@" >&2; }

if [[ ${GIT_LFS_SKIP_SMUDGE:-0} == 0 && $(git ls-files ':(attr:filter=lfs)' | head -n 1) ]]; then
  if ! type -P git-lfs >/dev/null; then
    echo "It uses Git LFS, and the runner has no git-lfs. Install that, or set the variable GIT_LFS_SKIP_SMUDGE=1." >&2
    exit 1
  fi
  git -c lfs.transfer.maxretries=2 lfs pull >&2 || exit
fi

for path; do
  [[ -e $path/.git ]] && was_there=yes || was_there=
  submodule update --init --recursive -- "$path" 2>/dev/null && continue
  # The submodule has a new address, or setup changed the same files as its new commits.
  submodule sync --recursive -- "$path" && submodule update --init --checkout --recursive --force -- "$path" && continue
  [[ -z $was_there ]] || exit 1
  printf 'missing:%s\0' "$path"
done
