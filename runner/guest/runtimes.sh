# Prints `NAME VERSION` for runtimes. Each comes as its name, its command, and a file that the repository has to have.
source /etc/profile >&2
cd "$1" || exit 0
shift
while (($# > 0)); do
  if compgen -G "$3" >/dev/null && version=$(timeout 10 $2 2>&1 </dev/null); then
    printf '%s %s\n' "$1" "$(grep -v '^Picked up' <<<"$version" | grep -oE -m 1 '[0-9]+(\.[0-9]+)+' | head -n 1)"
  fi
  shift 3
done
