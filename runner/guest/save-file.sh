# Replaces a file with standard input, whole or not at all, if it still has the version that the writer saw.
# Status 3 says that it has not.
set -e
IFS= read -r -d '' file < <(realpath -zm -- "$1")
seen=$2 bytes=$3
refuse() { echo "$1" >&2; exit 1; }
version_of() { sha256sum <"$1" | head -c 64; }

# On the file's own mount, so that it can be renamed, and outside the repository, so that no checkpoint has it.
draft=$(mktemp /workspace/.saving-XXXXXX)
trap 'rm -f "$draft"' EXIT
head -c "$bytes" >"$draft"
(($(stat -c %s "$draft") == bytes)) || refuse "Its bytes did not all arrive"
version=$(version_of "$draft")

if [[ -e $file ]]; then
  [[ -f $file ]] || refuse "It is not a regular file"
  current=$(version_of "$file")
  # A save whose answer was lost comes again.
  [[ $seen && $current == "$version" ]] && { echo "$version"; exit; }
  [[ $current == "$seen" ]] || exit 3
  [[ -w $file ]] || refuse "It is read-only"
  chmod --reference="$file" "$draft"
else
  [[ -z $seen ]] || exit 3
  mkdir -p -- "${file%/*}"
  chmod =rw "$draft"
fi
mv -fT -- "$draft" "$file"
echo "$version"
