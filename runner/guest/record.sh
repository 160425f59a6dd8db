# Sourced after store.sh. Puts live files into the store's index, and names those that it cannot in /tmp/left-out.

leave_out() { printf '%q\n' "$1" >>/tmp/left-out; }

record_in_place() {
  git update-index -z --add --remove --replace --stdin <"$1" 2>/dev/null && return
  rm -f "$GIT_DIR"/{index.lock,objects/*/tmp_obj_*}
  return 1
}

# Git refuses a file that changes while it is read. A copy holds still.
record_copy() {
  local file=$1 copy=$GIT_DIR/copy mode=100644
  if [[ -f $file && ! -L $file ]] && cat "./$file" >"$copy"; then
    [[ ! -x $file ]] || mode=100755
    git update-index --add --replace --cacheinfo "$mode,$(git hash-object -w --no-filters "$copy"),$file"
  elif [[ -e $file || -L $file ]]; then
    leave_out "$file"
  else
    git update-index --force-remove -- "$file"
  fi
  rm -f "$copy"
}

# One file fails a whole list, so halve the list until that file is alone.
record_by_halves() {
  local list=$1 count file
  record_in_place "$list" && return
  count=$(tr -cd '\0' <"$list" | wc -c)
  if ((count <= 1)); then
    IFS= read -r -d '' file <"$list"
    record_copy "$file"
    return
  fi
  head -z -n "$((count / 2))" "$list" >"$list.1"
  tail -z -n "+$((count / 2 + 1))" "$list" >"$list.2"
  record_by_halves "$list.1"
  record_by_halves "$list.2"
}

# Records the files in a list. If they have more than `room` bytes, it leaves out the large ones.
record() {
  local list=$1 room=$2 bytes file
  bytes=$({ du --bytes --total --summarize --files0-from "$list" 2>/dev/null || true; } | tail -n 1 | cut -f 1)
  ((bytes <= room)) && record_in_place "$list" && return
  while IFS= read -r -d '' file; do
    if can_record "$file" "$((bytes <= room))"; then printf '%s\0' "$file"; else leave_out "$file"; fi
  done <"$list" >/tmp/recordable
  record_by_halves /tmp/recordable
}

can_record() {
  local file=$1 all_fit=$2
  [[ -L $file || -d $file || ! -e $file ]] && return
  [[ -f $file && -r $file ]] && { ((all_fit)) || (($(stat -c %s -- "$file") <= 1048576)); }
}
