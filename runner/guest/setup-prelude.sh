# Sourced by a setup script before its first command. Keeps what the script exports, for tasks and checks, and
# notes each line that runs.

# Bash has the script open, and the repository must not show it.
rm -- "$0"
if [[ $1 == maintenance ]]; then
  export PATH=~/.local/bin:$PATH
  return
fi

declare -A slipway_before
for slipway_name in $(compgen -e); do slipway_before[$slipway_name]=${!slipway_name}; done

# Runs in a subshell of its own, and hands `$?` on to a bare `exit`. Any deeper, it is not the script that ends.
slipway_keep_exports() {
  set +a -- "$?"
  ((BASH_SUBSHELL == 1)) || return "$1"
  compgen -e | while IFS= read -r slipway_name; do
    [[ $slipway_name != @(PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|_) ]] || continue
    [[ ${slipway_before[$slipway_name]+set}${slipway_before[$slipway_name]-} != "set${!slipway_name-}" ]] || continue
    printf 'export %s=%q\n' "$slipway_name" "${!slipway_name-}"
  done >|"${slipway_before[HOME]}/.slipway/exports.sh"
  return "$1"
}

# The EXIT trap is the script's to set, and a function named `exec` would undo its own redirections.
shopt -s expand_aliases
alias exit='_=$(slipway_keep_exports 2>/dev/null) exit' exec='_=$(slipway_keep_exports 2>/dev/null) exec'

export PATH=~/.local/bin:$PATH

# The last argument keeps `$_` as it was. Standard error is closed to a script's own `set -x`.
slipway_trace() {
  [[ ${BASH_SOURCE[1]} != "$0" ]] || printf '%s %s %s %s\n' "$2" "$1" "${#FUNCNAME[@]}" "${EPOCHREALTIME:-0}" >&219 || true
}
set -o functrace
trap '{ slipway_trace "$?" "$LINENO" "$_"; } 2>/dev/null' DEBUG
