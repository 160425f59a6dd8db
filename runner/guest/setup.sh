# Runs an environment's setup script as a program in the repository's root, which is where `dirname "$0"` then leads.
exec 2>&1
cd "$1" || exit
mkdir -p ~/.slipway ~/.local/bin

script=$PWD/.slipway-setup.sh
{
  # On the script's own first line, so that Bash's messages have the right line numbers.
  printf 'source /slipway/scripts/setup-prelude.sh; '
  cat /slipway/given/setup.sh
  printf '\n\nexit\n'
} >"$script"
exec /bin/bash -euo pipefail "$script"
