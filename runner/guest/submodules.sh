# Sourced after store.sh. Checkpoints hold a checked-out submodule as ordinary files, so the trees that they are
# compared with need its files too.

# Copies a commit and its files from the submodule at a path. They are hashed again, so they cannot be forged.
import_commit() {
  local objects
  objects=$(git rev-parse --resolve-git-dir "./$2/.git")/objects || return
  GIT_OBJECT_DIRECTORY=$objects git rev-list --objects --no-walk "$1" |
    GIT_OBJECT_DIRECTORY=$objects git pack-objects --quiet --window 0 --stdout |
    git index-pack --stdin >/dev/null
}

# Prints a tree's submodules as `<commit> <path>`, each before its own.
list_submodules() {
  local tree=$1 prefix=${2-} pinned path
  has_object "$tree:.gitmodules" || return 0
  git ls-tree -r -z "$tree" | sed -zn 's/^160000 commit //p' | while IFS=$'\t' read -r -d '' pinned path; do
    has_object "$pinned" || import_commit "$pinned" "$prefix$path" 2>/dev/null || true
    printf '%s %s\0' "$pinned" "$prefix$path"
    list_submodules "$pinned" "$prefix$path/"
  done
}

# Puts a tree's files in the place of a submodule in the index, if the store has that tree.
graft() {
  local tree
  tree=$(git rev-parse --verify --quiet "$1") && has_object "$tree^{tree}" || return
  git update-index --force-remove -- "$2" && git read-tree -i --prefix "$2/" "$tree"
}

# Prints a tree with its submodules' files in it. Where a commit is not to be had, they come from the second tree.
with_submodules() (
  list_submodules "$1" >/tmp/submodules
  [[ -s /tmp/submodules ]] || { echo "$1" && exit; }
  export GIT_INDEX_FILE=/tmp/with-submodules
  git read-tree "$1"
  while read -r -d '' pinned path; do
    graft "$pinned" "$path" || graft "$2:$path" "$path" || true
  done </tmp/submodules
  git write-tree
)
