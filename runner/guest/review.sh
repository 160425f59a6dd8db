# Prints the commit that a review compares with or looks at, and then each instruction file that is the nearest to some
# changed file, as its path and its text, all ended by NUL. Status 3: no such revision. Status 4: nothing to review.
# With a fifth argument, the instruction files are that remote branch's.
set -uo pipefail
cd "$1" || exit
kind=$2 name=$3 trusted=${5:+refs/remotes/origin/$5}
new_files() { git ls-files -z --others --exclude-standard; }
trusted_blob() { git cat-file --batch-check='%(objecttype) %(objectname)' --follow-symlinks <<<"$trusted:${1#./}" | sed -n '1s/^blob //p'; }
has_file() { if [[ $trusted ]]; then [[ $(trusted_blob "$1") ]]; else [[ -f $1 ]]; fi; }
read_file() { if [[ $trusted ]]; then git cat-file blob "$(trusted_blob "$1")"; else cat -- "$1"; fi; }

case $kind in
commit)
  revision=$(git rev-parse --verify --quiet "$name^{commit}") || exit 3
  git diff-tree -r -z -m --root --name-only --no-commit-id "$revision" >/tmp/reviewed
  ;;
base)
  tip=$(git rev-parse --verify --quiet "refs/remotes/origin/$name" || git rev-parse --verify --quiet "$name^{commit}") &&
    revision=$(git merge-base HEAD "$tip") || exit 3
  ;;&
uncommitted | custom)
  revision=$(git rev-parse --verify --quiet HEAD) || revision=$(git hash-object -t tree /dev/null)
  ;;&
*) { git diff --no-ext-diff -z --name-only "$revision" && new_files; } >/tmp/reviewed 2>/dev/null ;;
esac
[[ -s /tmp/reviewed || $kind == custom ]] || exit 4

printf '%s\0' "$revision"
sed -z 's|^|./|; s|/[^/]*$||' /tmp/reviewed | sort -zu | while IFS= read -r -d '' folder; do
  for (( ; ; )); do
    for file in "$folder"/AGENTS{.override,}.md; do
      has_file "$file" && printf '%s\0' "${file#./}" && break 2
    done
    [[ $folder != . ]] || break
    folder=${folder%/*}
  done
done | sort -zu | while IFS= read -r -d '' file; do
  printf '%s\0' "$file"
  read_file "$file" | head -c "$4" | tr -d '\0'
  printf '\0'
done
