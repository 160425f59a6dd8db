# Sourced by the jobs that check commits out. What those only point to comes afterwards, in a job with a network.
export GIT_LFS_SKIP_SMUDGE=1

# Prints what has yet to follow from one tree to another: `submodule:PATH` for each one that is new or has moved,
# unless setup took it out, and `lfs:` if a changed file is in Git LFS.
list_pointers() {
  local modes path
  git diff-tree -r -z "$1" "$2" >/tmp/moved
  sed -zn 'N; /^:[0-7]* 160000 /p' /tmp/moved | while read -r -d '' modes && IFS= read -r -d '' path; do
    [[ $modes == :160000* && ! -e $path/.git ]] || printf 'submodule:%s\0' "$path"
  done
  git grep --quiet --cached --fixed-strings filter=lfs -- ':(glob)**/.gitattributes' || return 0
  sed -zn 'n; p' /tmp/moved | git check-attr -z --cached --stdin filter | sed -zn 'n; n; s/^lfs$/lfs:/p' | sort -zu
}
