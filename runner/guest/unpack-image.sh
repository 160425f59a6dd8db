# Applies one layer of an OCI image. Its whiteouts hide only what earlier layers left, so they are acted on first.
set -euo pipefail
layer=/slipway/image-layer.tar
cd /slipway/layer/root
export LC_ALL=C

# The sandbox would follow a link out of the image, and such a path names nothing in it.
is_direct() { [[ $(realpath -m -- "$1") == "$(realpath -ms -- "$1")" && /$1/ != */../* ]]; }

tar --list --file "$layer" --quoting-style literal | sed 's,^[./]*/,,' >/tmp/members
while IFS= read -r path; do
  parent=./${path%"${path##*/}"} name=${path##*/}
  if [[ $name == .wh..wh..opq ]]; then
    [[ ! -d $parent ]] || ! is_direct "$parent" || find "$parent" -mindepth 1 -delete
  elif [[ $name == .wh.?* ]]; then
    ! is_direct "$parent" || rm -rf -- "$parent${name#.wh.}"
  elif [[ $name && $name != . && -d $path && ! -L $path ]] && is_direct "$parent"; then
    # A file takes the place of a directory.
    rm -rf -- "./$path"
  fi
done </tmp/members

# Every sandbox gets a /dev of its own, and may not make devices.
source /slipway/scripts/unpack.sh --directory root --file "$layer" --exclude '.wh.*' \
  --anchored --exclude 'dev/*' --exclude './dev/*'
