# Who may stage and publish. Like all rules, these only decide: each returns 1 with a verdict, or lets the next one speak.

admit_publish() {
  local upload=''
  name_candidate
  require_new_number || return
  if has not_head; then verdict stale-rejected not-head || return; fi
  require_consent || return
  if ! is_unsent; then
    require_release || return
    read_upload_id upload "${decision[release]}"
  fi
  require_shared_links || return
  admit accepted kind publish generation "${request[pipeline]}" prepare_for "${decision[release]} $upload"
  # Only once the release is known to be whole: a page that was deleted on the server is damage.
  if ! is_unsent && ! needs_preparing && ! has_objection; then require_front_page; fi
}

admit_stage() {
  name_candidate
  require_new_number || return
  require_release || return
  admit 'done'
}

# Without a digest or a name, the request means the release that this pipeline staged last.
name_candidate() {
  local staged
  if has digest; then
    decide release "${request[pipeline]}-${request[digest]:0:8}"
  elif has release; then
    decide release "${request[release]}"
  else
    find_staged staged
    decide release "$staged"
  fi
}

find_staged() {
  local variable=$1 path release newest=''
  for path in "releases/${request[pipeline]}"-*; do
    release=${path#*/}
    has_passport "$release" || continue
    if [[ $release == "${state[live]}" ]] && ((request[pipeline] <= ${state[counter]:-0})); then
      newest=$release
      break
    fi
    if is_newer_upload "$release" "$newest"; then newest=$release; fi
  done
  printf -v "$variable" %s "$newest"
}

require_settled() {
  case ${state[name]} in
    uninitialised) verdict blocked uninitialised ;;
    foreign) verdict blocked foreign ;;
    interrupted) verdict blocked interrupted ;;
  esac
}

require_initialised() {
  if state_is uninitialised; then verdict blocked uninitialised; fi
}

# A request that names no project or stream means the root's own.
require_binding() {
  local key
  for key in project stream; do
    [[ ${request[$key]-${state[$key]}} == "${state[$key]}" ]] || verdict refused binding || return
  done
}

# For a request that a root without a binding can answer too.
require_binding_if_bound() {
  if [[ ${state[project]} ]]; then require_binding; fi
}

require_new_number() {
  require_settled || return
  require_binding || return
  if [[ ${state[live]} && ${decision[release]} == "${state[live]}" ]]; then verdict already-live retry || return; fi
  ((request[pipeline] > state[counter])) || verdict stale-rejected number
}

# What people have said against this publish, unless they have approved it since.
require_consent() {
  if [[ ${state[approved]} == "${request[pipeline]}" ]]; then
    return 0
  elif [[ ${state[freeze]} ]]; then
    verdict refused frozen
  elif has unattended && has commit && is_barred "${request[commit]}"; then
    verdict refused rolled-back-commit
  fi
}

require_release() {
  local release=${decision[release]} passport head
  [[ $release && -d releases/$release && ! -L releases/$release ]] || verdict refused not-staged || return
  read_passport passport "$release"
  passport_head head "$release"
  [[ $passport == "$head${request[digest]-}"* ]] || verdict refused passport
}

require_front_page() {
  local live_page new_page allowed
  find_front_page live_page "${state[live]}"
  find_front_page new_page "${decision[release]}"
  if [[ -z $live_page || $new_page ]]; then return 0; fi
  read_line allowed ".pawl/meta/${decision[release]}.meta/may-lose"
  [[ " $allowed ${request[may_lose]-} " == *" $live_page "* ]] || verdict invalid front-page "$live_page"
}

# A click goes by what was staged, and may allow more.
require_shared_links() {
  local release=${decision[release]} shared=("${request_shared[@]%/}") allowed='' lost
  if [[ ${request[command]} == publish ]] && ! is_unsent; then
    read_shared shared "$release"
    read_text allowed ".pawl/meta/$release.meta/allow"
  fi
  if has allow; then printf -v allowed '%s\n' "${allowed%$'\n'}" "${request_allows[@]}"; fi
  find_dropped_links lost "${allowed#$'\n'}" "${shared[@]}"
  [[ -z $lost ]] || verdict invalid shared-dropped "$lost"
}

# A dry run names a build that it has not sent.
is_unsent() { has dry_run && has unsent; }
