# Brings a new store to where it stood on another runner: at a tree, and knowing what setup left.
source /slipway/scripts/store.sh
commit=$1 first=$2 tree=$3
git read-tree --reset "$tree"
git diff-tree -r -z --name-only --diff-filter=A "${commit:-$(empty_tree)}" "$first" >"$GIT_DIR/left-by-setup"
git update-index --split-index
