# Prints a file. Status 2 says that there is none.
[[ -e $1 ]] || exit 2
[[ -f $1 ]] || { echo "It is not a regular file" >&2; exit 1; }
exec cat -- "$1"
