# shellcheck shell=bash
# The commits that a person rolled back, and that have not been live since. .pawl/barred has a JSON string a line.
# The list outlives both their releases and the journal.

readonly barred_limit=500
barred_commits=()

read_barred() {
  barred_commits=()
  if [[ -f .pawl/barred ]]; then
    mapfile -t barred_commits <.pawl/barred || fail read .pawl/barred
  else
    infer_barred
  fi
}

# A root gets the file at its first switch. Until then, the releases that were rolled back tell.
infer_barred() {
  local release commit since=$'\n'
  for release in "${journal[live]}" "${journal_past[@]}"; do
    read_commit commit "$release"
    if [[ $commit && $since != *$'\n'"$commit"$'\n'* ]] && is_undone "$release"; then barred_commits+=("$commit"); fi
    since+=$commit$'\n'
  done
}

is_barred() {
  local commit=$1 barred
  read_barred
  for barred in "${barred_commits[@]}"; do
    [[ $barred != "$commit" ]] || return 0
  done
  return 1
}

# Brings the list up to date with a switch. Doing so twice does no harm.
update_barred() {
  local kind=$1 outgoing=$2 incoming=$3 undone='' revived commit commits=()
  [[ $kind != @(rollback|rollback-to) ]] || read_commit undone "$outgoing"
  if [[ -z $undone && ! -f .pawl/barred ]] && is_preview; then return; fi
  read_commit revived "$incoming"
  if [[ -z $undone && -f .pawl/barred ]] && ! { [[ $revived ]] && is_barred "$revived"; }; then return; fi
  read_barred
  for commit in "$undone" "${barred_commits[@]}"; do
    [[ -z $commit || $commit == "$revived" ]] || commits+=("$commit")
  done
  write_file .pawl/barred "${commits[@]:0:barred_limit}"
}
