# Runs an environment's setup or maintenance script as a program in the repository. `dirname "$0"` leads to its
# root, or to a tracked file with the same text. Standard input has the setup secrets, and the first standard error takes the trace.
repository=$1 name=$2
exec 219>&2 2>&1
while IFS= read -r -d '' secret; do export "$secret"; done
exec </dev/null
if [[ $name == maintenance ]]; then source /etc/profile; fi
cd "$repository" || exit
mkdir -p ~/.slipway ~/.local/bin

given=/slipway/given/$name.sh twin=
if [[ $(<"$given") == *@('$0'|'${0'|BASH_SOURCE)* ]]; then
  IFS=$'\t' read -r -d '' _ twin < <(git ls-files --stage -z | grep -z "^100... $(git hash-object --no-filters "$given")")
fi 2>/dev/null
script=$PWD/${twin%"${twin##*/}"}.slipway-$name.sh
IFS= read -r first <"$given"
if [[ $first == '#!'* && ! $first =~ [/\ ](ba|da|z|k)?sh([[:space:]]|$) ]]; then
  install "$given" "$script" && PATH=~/.local/bin:$PATH "$script"
  status=$?
  rm -f "$script"
  exit "$status"
fi
{
  # On the script's own first line, so that Bash's messages have the right line numbers.
  printf 'source /slipway/scripts/setup-prelude.sh %s; ' "$name"
  cat "$given"
  printf '\n\nexit\n'
} >"$script"
exec /bin/bash -euo pipefail "$script"
