# A request is NUL-ended key=value fields and then an empty one. Nothing in it is used before it has passed here.

readonly number_pattern='(0|[1-9][0-9]{0,14})'
# Users' text arrives as a JSON string, and goes into the journal as it came.
readonly text_pattern=$'"([^"\\\x01-\x1f]|\\\\["\\bfnrt]|\\\\u[0-9a-f]{4})*"'

declare -A request=()
request_shared=() request_writable=() request_excludes=() request_allows=()

# Returns 1 once the client has gone.
read_request() {
  local field count=0
  request=() request_shared=() request_writable=() request_excludes=() request_allows=()
  while :; do
    IFS= read -r -d '' -n 131000 -t "$wire_patience" field || return 1
    if [[ -z $field ]]; then break; fi
    if ((${#field} == 131000 || ++count > 500)) || ! accept_field "${field%%=*}" "${field#*=}"; then
      fail protocol "${field%%=*}"
    fi
  done
  need command
  # A dry run needs no operation id, so any other command would write without a record.
  if has dry_run && [[ ${request[command]} != @(publish|rollback) ]]; then fail protocol dry_run; fi
}

accept_field() {
  local key=$1 value=$2
  is_valid_field "$key" "$value" || return
  request[$key]=$value
  if [[ $key == shared ]]; then request_shared+=("$value"); fi
  if [[ $key == writable ]]; then request_writable+=("$value"); fi
  if [[ $key == exclude ]]; then request_excludes+=("$value"); fi
  if [[ $key == allow ]]; then request_allows+=("$value"); fi
}

is_valid_field() {
  local key=$1 value=$2
  case $key in
    command | mode | check | blocks) [[ $value =~ ^[a-z]+$ ]] ;;
    protocol | pipeline | generation | default_generation | expect_generation | keep | limit | lock_timeout | \
      hook_timeout | keep_days | bytes | entries | new_bytes | new_entries | time | not_before | step) [[ $value =~ ^$number_pattern$ ]] ;;
    token | op) is_hex "$value" 32 ;;
    digest) is_hex "$value" 64 ;;
    expect | to | release | target) is_name "$value" ;;
    project | stream | who | reason | commit | ref | pipeline_url | problem | check_body | hints)
      [[ $value =~ ^$text_pattern$ ]] ;;
    upload | staging | unsent | dry_run | not_head | allow_damaged | tag | unattended | automatic | \
      hold | identify | previews) [[ $value == true ]] ;;
    preview) is_preview_name "$value" ;;
    skip | withdraw) [[ $value != *[^A-Za-z0-9._\ -]* ]] ;;
    may_lose) [[ $value =~ ^[a-z.\ ]+$ ]] ;;
    web_root | page) stays_inside "$value" ;;
    writable) is_for_the_site "$value" ;;
    shared) is_for_the_site "${value%/}" ;;
    exclude | allow) [[ $value && $value != *$'\n'* ]] ;;
    root | adopt) [[ $value ]] ;;
    *) false ;;
  esac
}

is_hex() {
  local value=$1 length=$2
  [[ ${#value} == "$length" && $value != *[^0-9a-f]* ]]
}

is_name() { [[ ${#1} -le 200 && $1 == [A-Za-z0-9]* && $1 != *[^A-Za-z0-9._-]* ]]; }

stays_inside() { [[ /$1/ != *//* && /$1/ != */./* && /$1/ != */../* ]]; }

# The web server believes what is in .pawl-web/, so the site must not write there.
is_for_the_site() { stays_inside "$1" && [[ /$1/ != */.pawl-web/* ]]; }

has() { [[ ${request[$1]-} ]]; }

need() {
  local key
  for key; do has "$key" || fail protocol "$key"; done
}

# A request without an operation id only reads, and leaves no trace.
may_write() { has op && ! has dry_run; }

# "current" stands for the release that is live when the request arrives.
expect_release() { request[expect]=$1; }

# After a lost reply, hooks are told of the command that was lost.
act_for() { request[resolving]=$1; }

ignore_stream() { unset 'request[stream]'; }

choose_mode() { request[mode]=$1; }

# For work that a later request can do as well.
wait_briefly() { request[lock_timeout]=0; }

# decode_text VARIABLE JSON: printf knows each escape that text_pattern admits.
decode_text() {
  local variable=$1 text=${2#\"}
  text=${text%\"}
  # shellcheck disable=SC2059
  printf -v "$variable" -- "${text//%/%%}"
}
