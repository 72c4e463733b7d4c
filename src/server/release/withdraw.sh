# A publish withdraws from ROOT/earlier, for good, each release that holds a script or the like that it excludes.
# The client says which paths it means by patterns for grep -P. Here they are one text, with a pattern on each line.

# Matches valid UTF-8, byte by byte.
readonly utf8_pattern='^(?:[\x01-\x7f]|(?:[\xc2-\xdf]|\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf])*+\z'

# What this session has found, by release: clean, holds, unknown, or ordered by the client on account of other servers.
# And the patterns that it searched for.
declare -A withdraw_findings=()
withdraw_patterns=''
# The releases that it has withdrawn and could not mark, each after a slash.
declare -A withdraw_unmarked=()

# The mark lies beside the release's records, which an adopted release lacks, and which may be another user's.
is_withdrawn() { [[ -e .pawl/meta/$1.withdrawn || ${withdraw_unmarked[/$1]-} ]]; }

send_withdrawn() {
  local release
  for release in "${journal[live]}" "${journal_past[@]}"; do
    if is_withdrawn "$release"; then send withdrawn "$release"; fi
  done
}

# The patterns stay with the upload, for a click without flags and for a recovery. A click may exclude more.
store_excludes() {
  local file=.pawl/meta/$1.meta/exclude
  if has_new_excludes "$1"; then
    printf '%s\n' "${request_excludes[@]}" >>"$file" || fail write "$file"
    flush_disks "$file" || fail write "$file"
  fi
}

# Whether the request has patterns that are not stored with the release.
has_new_excludes() {
  local release=$1 stored requested
  read_text stored ".pawl/meta/$release.meta/exclude"
  printf -v requested '%s\n' "${request_excludes[@]}"
  has exclude && [[ $'\n'$stored != *$'\n'"$requested"* ]]
}

# Searches for the excludes of the upload that META describes. It is called before the lock, to leave it nothing to do.
search_earlier() {
  local meta=$1 patterns release
  read_text patterns "$meta/exclude"
  if [[ $patterns != "$withdraw_patterns" ]]; then withdraw_findings=() withdraw_patterns=$patterns; fi
  if [[ -z $patterns ]] || is_preview; then return; fi
  for release in "${journal[live]}" "${journal_past[@]}"; do
    if [[ $release && $release != "${decision[release]}" && -d releases/$release ]] && ! is_withdrawn "$release"; then
      if [[ -z ${withdraw_findings[$release]-} ]]; then search_release "$release"; fi
    fi
  done
}

search_release() {
  local release=$1 meta=.pawl/meta/$1.meta clean_of found
  read_text clean_of "$meta/clean-of"
  if [[ $clean_of == "$withdraw_patterns" ]]; then return; fi
  if ! is_locked; then announce_work inspect "$release"; fi
  if ! found=$(list_excluded "$release" | filter -c ''); then
    withdraw_findings[$release]=unknown
  elif ((found)); then
    withdraw_findings[$release]=holds
  else
    withdraw_findings[$release]=clean
    if ! is_numbered "$release"; then ensure_directories "$meta"; fi
    printf %s "$withdraw_patterns" >"$meta/clean-of"
  fi
} 2>/dev/null

# Read as UTF-8, a glob's "?" takes a whole letter. But grep fails on a name that is not UTF-8, so those go as bytes.
list_excluded() {
  local release=$1 rest=$withdraw_patterns pattern
  while [[ $rest == *$'\n'* ]]; do
    pattern=${rest%%$'\n'*} rest=${rest:${#pattern}+1}
    list_served_paths "$release" | filter -P -e "$utf8_pattern" | filter -P -e "(*UTF)$pattern" || return
    list_served_paths "$release" | filter -v -P -e "$utf8_pattern" | filter -P -e "$pattern" || return
  done
}

# A link to a shared file serves the server's copy, which is often the very reason for an --exclude.
list_served_paths() { walk "releases/$1/" -name .pawl-web -prune -o ! -type d ! -lname '*/shared/*' -printf '%P\0'; }

# Under the lock, once the publish of the incoming release is decided.
withdraw_releases() {
  local incoming=$1 release
  search_earlier ".pawl/meta/$incoming.meta"
  for release in ${request[withdraw]-}; do withdraw_findings[$release]=ordered; done
  for release in "${!withdraw_findings[@]}"; do
    if [[ ${withdraw_findings[$release]} == clean || ! -d releases/$release ]] || is_withdrawn "$release"; then continue; fi
    if [[ ${withdraw_findings[$release]} == holds ]]; then note withdrawn "$release"; fi
    if [[ ${withdraw_findings[$release]} == unknown ]]; then note unsearched "$release"; fi
    if ! with_inode create_file ".pawl/meta/$release.withdrawn" || ! flush_directory .pawl/meta; then
      withdraw_unmarked[/$release]=true
      note unmarked "$release"
    fi
  done
} 2>/dev/null
