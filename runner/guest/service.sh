# Runs a service in the world that setup left, until it ends or standard input does. One that puts itself in the
# background lasts as long as any of its processes.
exec 2>&1
read -r
source /etc/profile
cd "$1" || exit

has_company() {
  local process
  for process in /proc/[0-9]*; do [[ ${process#/proc/} == @(1|$$|$PPID) ]] || return 0; done
  return 1
}

# Without job control it would ignore SIGINT.
set -m
/bin/bash -o pipefail -c "$2" </dev/null &
set +m
service=$!
while kill -0 "$service" 2>/dev/null || { wait "$service" && has_company; }; do
  read -r -t 0.25
  (($? <= 128)) || continue
  kill -TERM -1
  while has_company; do sleep 0.02; done 2>/dev/null
  exit 143
done
wait "$service"
