# Has the gateway make an image from the prompt on standard input. An environment may have no program but Bash for that.
set -euo pipefail
fail() { echo "$1" >&2; exit "$2"; }
usage='Usage: generate-image.sh FILE [--size WIDTHxHEIGHT] [--quality low|medium|high] <PROMPT'
[[ ${1:--} != -* ]] || fail "$usage" 2
file=$1 wishes=
shift
while (($#)); do
  [[ $1 =~ ^--(size|quality)$ && ${2-} =~ ^[[:alnum:]]+$ ]] || fail "$usage" 2
  wishes+="${1#--}=$2&"
  shift 2
done

# Lengths are then in bytes.
LC_ALL=C
prompt=$(cat)
mkdir -p "$(dirname "$file")"
[[ ! -d $file && -w $(dirname "$file") ]] || fail "$file cannot be written, so no image was made." 1

{ exec 3<>/dev/tcp/127.0.0.1/911; } 2>/dev/null ||
  fail "The gateway cannot be reached. If your sandbox has no network, ask to run this outside it." 1
printf 'POST /images?%s HTTP/1.0\r\ncontent-length: %s\r\n\r\n%s' "$wishes" "${#prompt}" "$prompt" >&3
read -r _ status _ <&3 || fail "The turn ended before the image was made." 1
while read -r name value <&3 && [[ $name != $'\r' ]]; do
  if [[ $name == content-type: ]]; then type=${value%$'\r'}; fi
done
[[ $status == 200 ]] || fail "$(cat <&3)" 1
cat <&3 >"$file"
echo "Saved $file ($type). The person can see it."
