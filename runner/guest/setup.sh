# Runs an environment's setup script, and keeps what it exported for tasks and checks.
exec 2>&1
cd "$1" || exit
shift
mkdir -p ~/.slipway ~/.local/bin

declare -A slipway_before
for slipway_name in $(compgen -e); do slipway_before[$slipway_name]=${!slipway_name}; done

slipway_keep_exports() {
  local name
  for name in $(compgen -e); do
    [[ $name == @(PWD|OLDPWD|SHLVL|_) || ${slipway_before[$name]+set}${slipway_before[$name]-} == "set${!name-}" ]] && continue
    printf 'export %s=%q\n' "$name" "${!name-}"
  done >"${slipway_before[HOME]}/.slipway/exports.sh"
}

# The trap covers a script that calls `exit`; the call after it, one that sets a trap of its own.
trap slipway_keep_exports EXIT
export PATH=~/.local/bin:$PATH
set -euo pipefail
source /slipway/given/setup.sh
slipway_keep_exports
