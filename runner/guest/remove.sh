# Removes the paths on standard input from a layer's files.
cd /slipway/layer && exec xargs --null --no-run-if-empty rm -rf --one-file-system --
