# Prints the tree that has the arguments as its entries: the checkpoint of a workspace with several repositories.
source /slipway/scripts/store.sh
printf '%s\n' "$@" | git mktree
