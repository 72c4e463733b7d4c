# The journal. Each record ends with the state that results, so only the last whole line is ever needed.

readonly journal_format=1
readonly names_pattern='[A-Za-z0-9._",-]*'
readonly after_pattern='^\{"generation":([0-9]+),"live":"('$names_pattern')","last":"([a-z-]*)","past":\[('$names_pattern')\],"undone":\[('$names_pattern')\],"intent":(null|\{"op":"([0-9a-f]+)","kind":"([a-z-]+)","release":"('$names_pattern')","generation":([0-9]+)\})\}\}'
# What stands just before the state, unless both are 0.
readonly steps_pattern=',"step":'$number_pattern'(,"intent_step":'$number_pattern')?$'
# How a record ends, if it has a state and is not torn. For grep -E.
readonly ending_pattern='"intent":(null|\{[^}]*\})\}\}'

# The last record's state. `known` is empty if there is none, and `last` is the kind of the last switch.
# The generation and `step`, which rollbacks raise within it, are the root's position among several servers.
declare -A journal=()
# The releases that have been live, latest first, and those of them that were rolled back.
journal_past=() journal_undone=()
# The same as a table, from "/RELEASE" to live or undone.
declare -A journal_roles=()

forget_past() { journal_past=() journal_undone=() journal_roles=(); }

forget_journal() {
  journal=([known]='' [torn]='' [generation]=0 [step]=0 [live]='' [last]='')
  forget_past
  close_intent
}

begin_journal() { journal+=([known]=true [generation]=$1); }

read_journal() {
  local lines=() index line
  forget_journal
  if [[ ! -s journal.jsonl ]]; then return; fi
  tail -n 4 journal.jsonl | mapfile lines || fail read journal.jsonl
  if [[ ${lines[-1]} != *$'\n' ]]; then journal[torn]=true; fi
  for ((index = ${#lines[@]} - 1; index >= 0; index--)); do
    if parse_record "${lines[index]}"; then return; fi
  done
  line=$(filter_lines -E "$ending_pattern" journal.jsonl | tail -n 1) || fail read journal.jsonl
  parse_record "$line" || true
}

parse_record() {
  local line=$1 steps=('' 0 '' 0) key=',"after":' head release
  head=${line%"$key"*}
  if [[ $head =~ $steps_pattern ]]; then steps=("${BASH_REMATCH[@]}"); fi
  # By position: cutting the head off by a pattern takes time by the square of the line's length.
  [[ ${line:${#head}+${#key}} =~ $after_pattern ]] || return 1
  local found=("${BASH_REMATCH[@]}")
  [[ ${found[1]} =~ ^$number_pattern$ && ${found[10]:-0} =~ ^$number_pattern$ ]] || return 1
  journal+=([known]=true [generation]=${found[1]} [live]=${found[2]} [last]=${found[3]} [step]=${steps[1]})
  # shellcheck disable=SC2206 # names hold no spaces and no glob characters
  journal_past=(${found[4]//[\",]/ }) journal_undone=(${found[5]//[\",]/ })
  for release in "${journal_past[@]}"; do journal_roles[/$release]=live; done
  for release in "${journal_undone[@]}"; do journal_roles[/$release]=undone; done
  if [[ ${found[7]} ]]; then open_intent "${found[7]}" "${found[8]}" "${found[9]}" "${found[10]}" "${steps[3]:-0}"; fi
}

open_intent() {
  local op=$1 kind=$2 release=$3 generation=$4 step=$5
  journal+=([known]=true [intent_op]=$op [intent_kind]=$kind [intent_release]=$release [intent_generation]=$generation)
  journal[intent_step]=$step
}

close_intent() { journal+=([intent_op]='' [intent_kind]='' [intent_release]='' [intent_generation]=0 [intent_step]=0); }

has_intent() { [[ ${journal[intent_op]} ]]; }

is_undone() { [[ ${journal_roles[/$1]-} == undone ]]; }

is_in_journal() { [[ $1 == "${journal[live]}" || ${journal_roles[/$1]-} ]]; }

add_to_past() {
  local release=$1 role=$2
  journal_past+=("$release")
  journal_roles[/$release]=${role:-live}
  if [[ $role == undone ]]; then journal_undone+=("$release"); fi
}

# The state once the open intent is complete.
complete_intent() {
  local kind=${journal[intent_kind]} live=${journal[intent_release]} release in_gap=''
  local before=("${journal[live]}" "${journal_past[@]}") undone=" ${journal_undone[*]} "
  journal+=([generation]=${journal[intent_generation]} [step]=${journal[intent_step]})
  close_intent
  if [[ $live == "${journal[live]}" && $kind != @(restore|remove) ]]; then return; fi
  if [[ $kind == rollback* ]]; then undone+="${journal[live]} "; fi
  journal+=([live]=$live [last]=$kind)
  forget_past
  for release in "${before[@]}"; do
    if [[ -z $release || $release == "$live" ]]; then continue; fi
    if [[ $undone == *" $release "* ]]; then
      if [[ -d releases/$release ]]; then add_to_past "$release" undone; fi
    elif [[ -d releases/$release ]]; then
      in_gap=''
      add_to_past "$release" live
    elif [[ -z $in_gap ]]; then
      # One name stands for each run of removed releases, so that a rollback never jumps the gap unasked.
      in_gap=true
      add_to_past "$release" live
    fi
  done
}

# Appends a record of this request and its decision, with the state as `journal` now has it.
append_record() {
  local event=$1 record now key
  printf -v now '%(%FT%TZ)T' -1
  record="{\"format\":$journal_format,\"time\":\"$now\",\"op\":\"${request[op]}\",\"event\":\"$event\",\"command\":\"${request[command]}\""
  if [[ $event == result ]]; then record+=",\"outcome\":\"${decision[outcome]}\""; fi
  for key in cause previous release; do
    if [[ ${decision[$key]} ]]; then record+=",\"$key\":\"${decision[$key]}\""; fi
  done
  if has pipeline; then record+=",\"pipeline_id\":${request[pipeline]}"; fi
  for key in mode expect; do
    if has $key; then record+=",\"$key\":\"${request[$key]}\""; fi
  done
  # "skipped" comes with the request, and means nothing on a rejection.
  if has check && outcome_is accepted rolled-back already-live 'done'; then record+=",\"check\":\"${request[check]}\""; fi
  for key in project stream who reason commit problem allow_damaged; do
    if has $key; then record+=",\"$key\":${request[$key]}"; fi
  done
  ensure_file journal.jsonl
  add_state record
  printf '%s%s}\n' "${journal[torn]:+$'\n'}" "$record" >>journal.jsonl || fail write journal.jsonl
  journal[torn]=''
}

add_state() {
  local -n line_so_far=$1
  local past undone intent=null
  if [[ -z ${journal[known]} ]]; then
    line_so_far+=',"after":null'
    return
  fi
  if ((journal[step] + journal[intent_step] > 0)); then line_so_far+=",\"step\":${journal[step]}"; fi
  if ((journal[intent_step] > 0)); then line_so_far+=",\"intent_step\":${journal[intent_step]}"; fi
  join_names past "${journal_past[@]}"
  join_names undone "${journal_undone[@]}"
  if has_intent; then
    printf -v intent '{"op":"%s","kind":"%s","release":"%s","generation":%s}' \
      "${journal[intent_op]}" "${journal[intent_kind]}" "${journal[intent_release]}" "${journal[intent_generation]}"
  fi
  line_so_far+=",\"after\":{\"generation\":${journal[generation]},\"live\":\"${journal[live]}\",\"last\":\"${journal[last]}\""
  line_so_far+=",\"past\":[$past],\"undone\":[$undone],\"intent\":$intent}"
}

# join_names VARIABLE NAME…
join_names() {
  local variable=$1 list=''
  if (($# > 1)); then printf -v list '"%s",' "${@:2}"; fi
  printf -v "$variable" %s "${list%,}"
}

flush_journal() { flush_files journal.jsonl "$@" || fail write journal.jsonl; }

# Prints the last whole record of an operation among the given events. It scans, so it is never called under the lock.
find_record() {
  local op=$1 events=$2
  if [[ ! -f journal.jsonl ]]; then return; fi
  filter_lines -F -- "\"op\":\"$op\",\"event\"" journal.jsonl |
    filter_lines -E "\"event\":\"($events)\".*(\"after\":null\}|$ending_pattern)" | tail -n 1
}

# Prints a record of a publish of the release, if there is one.
find_publish() {
  local release=$1
  if [[ -f journal.jsonl ]]; then filter_lines -m 1 "\"event\":\"intent\",\"command\":\"publish\"[^{]*,\"release\":\"$release\"" journal.jsonl; fi
}
