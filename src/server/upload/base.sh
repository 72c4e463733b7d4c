# The base of an upload: the release whose files the client need not send again.
#
#   name, tree, meta   the release, and where it and its records are
#   inspected          set once it has been inspected
#   whole              set if that found nothing
declare -A base=([name]='')
# The ./paths that cannot be taken from it. "." stands for all.
base_unusable=()

has_base() { [[ ${base[name]} ]]; }

# This pipeline's own staged release, else the latest upload that is live or could still be.
choose_base() {
  local staged path latest=${state[live]} release
  base=([name]='') base_unusable=()
  stop_using_releases
  find_staged staged
  for path in releases/*; do
    release=${path#*/}
    if has_passport "$release" && could_be_accepted "$release" && is_newer_upload "$release" "$latest"; then latest=$release; fi
  done
  for release in "$staged" "$latest" "${state[live]}" "${journal_past[@]}"; do
    if use_as_base "$release"; then return; fi
  done
  if is_preview; then borrow_base; fi
}

use_as_base() {
  local release=$1
  [[ -r .pawl/meta/$release.meta/manifest ]] || return
  use_release "$release" || return
  base=([name]=$release [tree]=$PWD/releases/$release [meta]=$PWD/.pawl/meta/$release.meta)
}

# Whatever goes wrong here costs only a larger upload.
inspect_base() {
  local digest gone=()
  if ! has_base || [[ ${base[inspected]-} ]]; then return; fi
  base+=([inspected]=true [whole]='') base_unusable=(.)
  announce_work inspect "${base[name]}"
  inspect_and_relist "${base[tree]}" "${base[meta]}" 2>/dev/null || return 0
  if ((${#inspection_unusable[@]})); then
    # The fault may be in the manifest itself, and then no plan would fit it.
    digest=$(hash_input <"${base[meta]}/manifest") || return 0
    if [[ $digest != "${base[name]#*-}"* ]]; then return; fi
  fi
  if [[ -s ${base[meta]}/gone ]]; then files_of cat -- "${base[meta]}/gone" | mapfile -d '' gone || return 0; fi
  base_unusable=("${inspection_unusable[@]}" "${gone[@]}")
  if ! found_anything; then base[whole]=true; fi
}

# After it has changed during an upload. The site may go on writing, so the next plan takes nothing from where it can.
inspect_base_again() {
  local writable
  base[inspected]=''
  inspect_base
  read_writable_pattern writable "${base[meta]}" || fail upload
  files_of cat -- "${base[meta]}/manifest" | filter -E "^$writable" |
    mapfile -d '' -O "${#base_unusable[@]}" base_unusable || fail upload
}

send_unusable() {
  if ((${#base_unusable[@]})); then send_output unusable printf '%s\0' "${base_unusable[@]}"; fi
}

list_usable() {
  if [[ ${base_unusable[0]-} == . ]]; then return; fi
  files_of cat -- "${base[meta]}/manifest" | not_in sorted_output printf '%s\0' "${base_unusable[@]}"
}
