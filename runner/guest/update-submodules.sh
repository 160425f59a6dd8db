# Moves submodules to the commits that the repository now names, with the settings and variables that setup left.
source /etc/profile
cd "$1" || exit
shift
git() { command git -c core.hooksPath=/dev/null -c gc.auto=0 -c maintenance.auto=false --literal-pathspecs "$@"; }

git submodule --quiet update --checkout --recursive -- "$@" 2>/dev/null && exit
# The submodule has a new address, or setup changed the same files as its new commits.
git submodule --quiet sync --recursive -- "$@" && git submodule --quiet update --checkout --recursive --force -- "$@"
