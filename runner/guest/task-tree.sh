# Sourced after store.sh and submodules.sh.

# Runs Git under the repository's own attributes, which the store turns off.
mkdir -p /tmp/rules/refs
cp "$GIT_DIR/HEAD" /tmp/rules
with_rules() { GIT_OBJECT_DIRECTORY=$GIT_DIR/objects GIT_DIR=/tmp/rules git "$@"; }

# Prints how the second tree differs from the first, as `git update-index --index-info` takes it.
new_entries() { git diff-tree -r -z "$1" "$2" | sed -zE 'N; s/^:\w+ (\w+) \w+ (\w+) \w\x00/\1 \2\t/'; }

# Prints those entries on standard input whose paths are (`yes`) or are not (`no`) in a list.
entries_listed() {
  local -A is_listed
  local path entry
  while IFS= read -r -d '' path; do is_listed[$path]=yes; done <"$2"
  while IFS= read -r -d '' entry; do
    [[ ${is_listed[${entry#*$'\t'}]-no} != "$1" ]] || printf '%s\0' "$entry"
  done
}

# Prints the whole task as a commit would hold it: only paths that the task touched, so nothing that setup left behind,
# and with the repository's own rules for line endings. The arguments are the starting commit, the first checkpoint
# and the newest, and then any commits whose files the workspace has taken in.
task_tree() (
  set -e
  start=$1
  first=$(with_submodules "$2" "$2")
  commit=$(with_submodules "${start:-$(empty_tree)}" "$2")
  after=$(with_submodules "$3" "$2")
  git ls-tree -r -z --name-only "$after" | sed -znE '/(^|\/)\.gitattributes$/p' >/tmp/rule-files
  if [[ ! -s /tmp/rule-files ]] && git diff-tree --quiet "$commit" "$first"; then exec git rev-parse "$after^{tree}"; fi

  # Such a commit may have made the very change that setup made, and that is then no longer setup's.
  for taken in "${@:4}"; do
    [[ $taken && $taken != "$start" ]] && has_object "$taken" || continue
    git diff-tree -r -z --name-only "$commit" "$(with_submodules "$taken" "$2")"
  done >/tmp/taken-in
  {
    [[ ! -s /tmp/taken-in ]] || new_entries "$commit" "$first" | entries_listed yes /tmp/taken-in
    new_entries "$first" "$after"
  } >/tmp/touched

  # Git applies those rules only to files. The live ones may have changed since the checkpoint, so it gets copies.
  copies=$GIT_DIR/copies
  rm -rf "$copies"
  mkdir "$copies"
  cd "$copies"
  export GIT_WORK_TREE=$copies GIT_INDEX_FILE=/tmp/after
  git read-tree "$after"
  sed -zn 's/^100[^\t]*\t//p' /tmp/touched |
    with_rules check-attr -z --cached --stdin text eol crlf ident working-tree-encoding |
    sed -zE 'N; N; /\x00(unspecified|unset)$/d; s/\x00.*//' | sort -zu >/tmp/converted
  [[ ! -s /tmp/taken-in ]] || { git ls-files -z | sort -z | comm -z -12 - /tmp/converted >/tmp/present && mv /tmp/{present,converted}; }
  cat /tmp/{rule-files,converted} | git checkout-index -z --force --stdin

  # A file that is converted keeps its old entry until then, since `text=auto` spares one that already had CRLF.
  GIT_INDEX_FILE=/tmp/task
  git read-tree "$commit"
  entries_listed no /tmp/converted </tmp/touched | git update-index -z --index-info
  with_rules update-index -z --add --replace --stdin </tmp/converted
  git write-tree
  find "$copies" -mindepth 1 -delete
)
