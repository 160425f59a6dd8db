# Runs a terminal's program, then prints a mark with its exit status and waits to be ended. Codex drops the output that
# is still unread two seconds after its process has gone, and a viewer may be slower than that.
token=$1
shift
trap : INT QUIT
# Bash would otherwise add a line of its own about a program that a signal ended.
exec 3>&2 2>/dev/null
"$@" 2>&3 3>&-
status=$?
trap '' INT QUIT TTOU
printf '\xff%s%03d' "$token" "$status"
exec sleep infinity
