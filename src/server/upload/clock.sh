# The mtimes of an upload's files. Each upload has a second of its own, so that a web server's validators differ for
# every version of a file. .pawl/clock has the last one. Previews take files from each other, so they share their root's.

# How many seconds ahead of the server's time a file may be. Uploads in quick succession get ahead.
readonly clock_tolerance=600
upload_time=''

# It runs in the workspace. plan/SECONDS.dated lists the files that other servers have already, with that time.
date_received_files() {
  local list time
  choose_upload_time
  inside "$workspace_tree" set_time_listed "$upload_time" <received || fail upload
  for list in plan/*.dated; do
    time=${list#plan/} time=${time%.dated}
    [[ $time =~ ^$number_pattern$ ]] || abort invalid archive
    if is_far_ahead "$time"; then continue; fi
    # A reused file may be another release's too, and any other path may lead through a link.
    sorted "$list" | also_in sorted received | inside "$workspace_tree" set_time_listed "$time" || fail upload
  done
}

# Takes the next free second. An upload to several servers brings one that it has taken on the first of them.
choose_upload_time() {
  local clock last now
  exec {clock}<>"$root_path/.pawl/clock" || fail write .pawl/clock
  take_flock "$wire_patience" "$clock" || fail write .pawl/clock
  read_clock last
  printf -v now '%(%s)T' -1
  upload_time=$((now > last ? now : last + 1))
  if is_far_ahead "${request[time]-0}"; then
    note clock-behind "${request[time]}"
  elif has time && ! is_anothers_time "${request[time]}"; then
    upload_time=${request[time]}
  elif ((${request[not_before]-0} > upload_time)) && ! is_far_ahead "${request[not_before]}"; then
    upload_time=${request[not_before]}
  fi
  # In place and padded, since `times` comes before room is made on a full disk.
  if ((upload_time > last)); then printf '%-20s\n' "$upload_time" >&"$clock" || fail write .pawl/clock; fi
  if has upload; then record_upload_time; fi
  exec {clock}>&-
}

# Racing jobs can bring the same second if their first servers differ. .pawl/clock-log has the latest uploads' seconds.
is_anothers_time() {
  local time=$1 log
  read_line log "$root_path/.pawl/clock-log"
  [[ $log == *" $time="* && $log != *" $time=${decision[release]}"* ]]
}

record_upload_time() {
  local file=$root_path/.pawl/clock-log log
  read_line log "$file"
  printf ' %s=%s%s\n' "$upload_time" "${decision[release]}" "${log:0:4000}" >"$file" || fail write .pawl/clock-log
}

read_clock() {
  local variable=$1 seconds=0
  read_number seconds "$root_path/.pawl/clock"
  # It was written while the server's clock was wrong.
  if is_far_ahead "$seconds"; then seconds=0; fi
  printf -v "$variable" %s "$seconds"
}

send_clock() {
  local last
  read_clock last
  send clock "$last"
}

is_far_ahead() {
  local now
  printf -v now '%(%s)T' -1
  (($1 > now + clock_tolerance))
}

# New files must not get a time that the site's present files have.
start_clock() {
  local site=${workspace_tree:-current/} now times time last
  if [[ ! -d $site || -s .pawl/clock ]]; then return; fi
  printf -v now '%(%s)T' -1
  allow_status_1 walk "$site" -newermt "@$now" ! -newermt "@$((now + clock_tolerance))" -printf '%Ts\n' 2>/dev/null |
    mapfile -t times || fail read "$site"
  last=$now
  for time in "${times[@]}"; do last=$((time > last ? time : last)); done
  printf '%s\n' "$last" >.pawl/clock || fail write .pawl/clock
}
