# The commits that a person rolled back, and that have not been live since. .pawl/barred has a JSON string a line.
# The list outlives both their releases and the journal.

readonly barred_limit=500
barred_commits=()

read_barred() {
  barred_commits=()
  if has_inferred_barred; then
    infer_barred barred_commits
  elif [[ -f .pawl/barred ]]; then
    mapfile -t barred_commits <.pawl/barred || fail read .pawl/barred
  fi
}

is_barred() {
  local commit=$1 barred
  read_barred
  for barred in "${barred_commits[@]}"; do
    if [[ $barred == "$commit" ]]; then return 0; fi
  done
  return 1
}

# Brings the list up to date with a switch. Doing so twice does no harm.
update_barred() {
  local kind=$1 outgoing=$2 incoming=$3 undone='' revived commit commits=()
  if has_inferred_barred; then return; fi
  if [[ $kind == @(rollback|rollback-to) ]]; then read_commit undone "$outgoing"; fi
  read_commit revived "$incoming"
  read_barred
  for commit in "$undone" "${barred_commits[@]}"; do
    if [[ $commit && $commit != "$revived" ]]; then commits+=("$commit"); fi
  done
  if [[ ${commits[*]} != "${barred_commits[*]}" ]]; then write_file .pawl/barred "${commits[@]:0:barred_limit}"; fi
}
