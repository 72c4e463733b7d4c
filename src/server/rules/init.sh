# Who may initialise a root, and what is known of its generation when its state is lost.

admit_init() {
  local generation kind=init
  require_same_kind || return
  require_uninitialised || return
  if [[ -z ${state[project]}${request[project]-} ]]; then verdict invalid no-project || return; fi
  if [[ ${state[link]} == directory ]]; then verdict refused current-is-directory || return; fi
  if ! has_state_directory; then require_private_place || return; fi
  if has adopt; then require_adoptable || return; fi
  choose_generation generation || return
  if intent_is_linked; then kind=${journal[intent_kind]}; fi
  admit 'done' kind "$kind" generation "$generation" recall true prepare_for "init ${state[link]}" \
    project "${state[project]:-${request[project]-}}" stream "${state[stream]:-${request[stream]-\"production\"}}"
  if has previews; then decide previews true stream '"review/*"'; fi
  choose_first_release
}

# An init that was cut short is simply done again.
require_uninitialised() {
  require_binding_if_bound || return
  if state_is uninitialised; then return 0; fi
  if state_is interrupted && [[ ${journal[intent_kind]} == init ]]; then return 0; fi
  require_settled && verdict 'done' unchanged
}

# A root holds secrets and the journal, so no web server may serve it.
require_private_place() {
  local page path=$root_path
  for page in "$root_path"/index.{html,htm,php,nginx-debian.html}; do
    if [[ -e $page ]]; then verdict refused served-root "$page" || return; fi
  done
  while [[ $path ]]; do
    path=${path%/*}
    if [[ -f $path/.pawl/format ]]; then verdict refused inside-root "${path:-/}" || return; fi
  done
}

require_adoptable() {
  local old
  old=$(server_path "${request[adopt]}") || fail adopt "${request[adopt]}"
  if has_site_already; then
    verdict refused has-current
  elif is_restricted && [[ $old != "$root_path"/* || $old/ == "$root_path"/@(.pawl|shared|hooks|rescued)/* ]]; then
    verdict refused restricted
  elif [[ ! -d $old ]]; then
    verdict invalid adopt-missing "$old"
  elif [[ $root_path/ == "${old%/}"/* || $old == "$root_path"/@(releases|.pawl) ]]; then
    verdict invalid adopt-contains-root "$old"
  fi
}

choose_generation() {
  local variable=$1 evidence given=${request[generation]-}
  weigh_evidence evidence
  if [[ -z $given ]] && ! ever_published; then given=${request[default_generation]-}; fi
  if [[ -z $given ]] && ! evidence_suffices "$evidence"; then
    if ever_published; then verdict refused state-lost; else verdict invalid no-generation; fi
    return 1
  fi
  if [[ $given == 0 ]]; then
    if ((${evidence:-0} > 0)) || ever_published || has_site_already; then verdict refused zero || return; fi
  fi
  printf -v "$variable" %s $((${given:-0} > ${evidence:-0} ? ${given:-0} : ${evidence:-0}))
}

choose_first_release() {
  if [[ ${state[link]} == elsewhere ]]; then
    decide_to_adopt link
    decide leave_link true
  elif [[ ${state[link]} == none ]] && has adopt; then
    decide_to_adopt copy
  else
    # A dangling or missing link is left for `recover`, which can restore the last release.
    decide release "${state[live]:-${journal[live]}}" leave_link true
  fi
}

decide_to_adopt() {
  local how=$1 name
  printf -v name 'adopted-%(%Y%m%d-%H%M%S)T-%s' -1 $RANDOM
  decide adopt "$how" release "$name"
}

# The highest pipeline id that is known to have been accepted, or nothing.
weigh_evidence() {
  local variable=$1 live=${state[live]} ids=("${state[counter]}") id highest=''
  if [[ ${journal[known]} ]]; then ids+=("${journal[generation]}" "${journal[intent_generation]}"); fi
  # Where even the passport is lost, the live release's name still says what must stay out.
  if is_pawls_release "$live" && ! predates_reset "$live"; then ids+=("${live%-*}"); fi
  for id in "${ids[@]}"; do
    if [[ $id ]] && ((id >= ${highest:-0})); then highest=$id; fi
  done
  printf -v "$variable" %s "$highest"
}

evidence_suffices() {
  local evidence=$1
  [[ $evidence ]] || return
  if [[ ${state[link]} == none ]] || link_is_explained; then return 0; fi
  if [[ ${state[link]} == dangling && ${journal[known]} ]]; then return 0; fi
  has_passport "${state[live]}" && ! predates_reset "${state[live]}"
}

ever_published() {
  local release linked=''
  has_root || return
  if [[ -L current ]]; then linked=$(readlink -- current) || fail read current; fi
  for release in releases/* "${journal[live]}" "${journal_past[@]}" "${journal[intent_release]}" "$linked"; do
    if is_from_pipeline "${release##*/}"; then return 0; fi
  done
  return 1
}

# A copy that an interrupted `init --adopt` made does not count.
has_site_already() {
  if has adopt && [[ ${state[live]} == adopted-* ]]; then return 1; fi
  [[ ${state[link]} != none ]]
}
