# Prints the first few of a layer's files that match the pattern on standard input.
cd /slipway/layer || exit
"$1/rg" --no-config -uuu --text --multiline --no-unicode --encoding none --files-with-matches --file - -- * | sed -n 1,5p
((PIPESTATUS[0] <= 1))
