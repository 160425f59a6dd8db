# Copies a task's checkpoints and Codex's records of its threads. The task may be running, so files can come and go.
set -euo pipefail
copy() { tar -C "/slipway/from/$1" --exclude 'tmp_*' --ignore-failed-read -cf - "$2" | tar -C "/slipway/to/$1" -xf -; }

# 1 is tar's word for a file that changed while it was read: a thread's record only grows.
copy store objects || (($? == 1))
copy codex sessions || (($? == 1))
