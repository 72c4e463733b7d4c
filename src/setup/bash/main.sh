#!/usr/bin/env bash
# What `pawl setup` runs as root: one operation a run. It reports facts and carries out steps; the client decides.
# The build replaces each `source` line with the file that it names.
set -u -o pipefail
shopt -s lastpipe
umask 022
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
unset CDPATH

source ./safety.sh
source ./inspect.sh
source ./inspect-web.sh
source ./change.sh
source ./services.sh
source ./nginx.sh

# The operation and its arguments follow the script on stdin: their count on a line, and then each with a NUL.
main() {
  local count word words=()
  read -r count || exit
  while ((count--)); do
    IFS= read -r -d '' word || exit
    words+=("$word")
  done
  ((EUID == 0)) || die 'This login is not root.'
  cd / || exit
  "${words[@]}"
}

die() {
  printf '%s\n' "$1" >&2
  exit 1
}

main
