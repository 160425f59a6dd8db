# An index from another runner describes other inodes, and Git would read every file again. The snapshot's index
# knows this runner's, so the entries move into a copy of that, unless they would lose something on the way.
own=/slipway/snapshot$1/.git/index
cd "$1" 2>/dev/null && ! cmp -s "$own" .git/index && tree=$(git write-tree 2>/dev/null) || exit 0
entries() { git ls-files -z --stage -v | sha256sum; }
moved=.git/index.moved
cp -p "$own" "$moved" && GIT_INDEX_FILE=$moved git read-tree --reset "$tree" &&
  [[ $(GIT_INDEX_FILE=$moved entries) == "$(entries)" ]] && mv "$moved" .git/index
rm -f "$moved"
