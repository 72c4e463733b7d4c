# shellcheck shell=bash
# The stamp is the mtime that an upload gives its files. Each upload has a second of its own, so that a web server's
# validators differ for every version of a file. .pawl/clock has the last one.
# Previews take files from each other, so they share their root's.

# How many seconds ahead of the server's time a stamp may be. Uploads in quick succession get ahead.
readonly clock_tolerance=600

# With several servers, the client has claimed one stamp on all of them.
choose_stamp() {
  local variable=$1 chosen=${request[stamp]-}
  if [[ -z $chosen ]] || is_far_ahead "$chosen"; then claim_stamp chosen ''; fi
  printf -v "$variable" %s "$chosen"
}

# Takes the wanted second, or with none the earliest that is free. Returns 1 if it is not free.
claim_stamp() {
  local variable=$1 wanted=$2 file=$root_path/.pawl/clock earliest clock
  exec {clock}<"$root_path/.pawl/uploads" || fail write .pawl/clock
  take_flock "$wire_patience" "$clock" || fail write .pawl/clock
  find_earliest_stamp earliest "${wanted:+0}"
  wanted=${wanted:-$earliest}
  if ((wanted >= earliest)); then
    reclaim_file "$file"
    printf '%s\n' "$wanted" >"$file" || fail write .pawl/clock
  fi
  exec {clock}<&-
  printf -v "$variable" %s "$wanted"
  ((wanted >= earliest))
}

# find_earliest_stamp VARIABLE [FLOOR]: after the last stamp, and not before the floor, which is now by default.
find_earliest_stamp() {
  local variable=$1 floor=${2-} last=0
  [[ $floor ]] || printf -v floor '%(%s)T' -1
  read_number last "$root_path/.pawl/clock"
  # A last stamp that is far ahead comes from a clock that was wrong.
  ! is_far_ahead "$last" || last=0
  printf -v "$variable" %s $((floor > last ? floor : last + 1))
}

send_earliest_stamp() {
  local stamp
  find_earliest_stamp stamp
  send earliest_stamp "$stamp"
}

is_far_ahead() {
  local now
  printf -v now '%(%s)T' -1
  (($1 > now + clock_tolerance))
}

# New files must not get a time that the site's present files have.
start_clock() {
  local site=${workspace_tree:-current/} now times time last
  [[ -d $site && ! -s .pawl/clock ]] || return 0
  printf -v now '%(%s)T' -1
  allow_status_1 walk "$site" -newermt "@$now" ! -newermt "@$((now + clock_tolerance))" -printf '%Ts\n' 2>/dev/null |
    mapfile -t times || fail read "$site"
  last=$now
  for time in "${times[@]}"; do last=$((time > last ? time : last)); done
  printf '%s\n' "$last" >.pawl/clock || fail write .pawl/clock
}
