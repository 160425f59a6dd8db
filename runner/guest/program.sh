# Runs a program of this folder on a store. It reads JSON from standard input, and writes JSON into the store's `work`.
source /slipway/scripts/store.sh
rm -rf "/slipway/store/work$suffix"
mkdir "/slipway/store/work$suffix"
export STORE_SUFFIX=$suffix
exec /slipway/node/node "/slipway/scripts/$1"
