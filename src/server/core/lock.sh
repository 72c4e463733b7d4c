# The lock. Nothing is sent to the client while it is held.

lock_descriptor=''

# Takes the lock for a request. A client that has gone by then gets nothing done.
lock() {
  local started=$SECONDS patience=${request[lock_timeout]-} left
  need lock_timeout
  await_probe
  # Where pawl has never written, there is nothing to guard, and no file is left behind.
  if may_write && has_state_directory && [[ ! -e deploy.lock ]]; then
    ensure_file deploy.lock
    close_to_others || fail write deploy.lock
  fi
  if ! has_root || [[ ! -e deploy.lock ]]; then return; fi
  # The lock is kept only if it comes right after the client was seen to be there.
  until require_client && try_lock 0.1; do
    left=$((patience - (SECONDS - started)))
    if ((patience == 0 || left < 0)); then report_busy; fi
    # This waits until it is free, without keeping it.
    take_flock $((left < 1 ? 1 : left < 5 ? left : 5)) 0 <deploy.lock || (($? == 75)) || fail write deploy.lock
  done
  if may_write && has_state_directory; then
    printf '%s\n' $$ "${request[command]} ${request[pipeline]-}" "${request[who]-}" 2>/dev/null >.pawl/holder
  fi
}

# Whoever can open a file can flock it. All that pawl locks is deploy.lock, or lies in .pawl.
close_to_others() { chmod go= deploy.lock .pawl; }

# An ssh whose client was killed goes on taking output, but its input ends. A client sends nothing while it waits.
require_client() {
  # What pawl does by itself waits for no client, and may come while one is sending.
  if has by_pawl; then return; fi
  announce lock || fail cancelled
  if [[ ${SSH_CONNECTION-} ]] && may_write && read -r -t 0; then fail cancelled; fi
}

# Returns 1 if the lock was not free in time.
try_lock() {
  local seconds=$1 status=0
  exec {lock_descriptor}<deploy.lock || fail write deploy.lock
  take_flock "$seconds" "$lock_descriptor" || status=$?
  if ((status != 0)); then
    close_lock
    ((status == 75)) || fail write deploy.lock
    return 1
  fi
  # A cancelled job signals every process, and the locked section must still end.
  trap '' HUP INT TERM
}

lock_and_observe() {
  lock
  observe
}

is_locked() { [[ $lock_descriptor ]]; }

unlock() {
  if ! is_locked; then return; fi
  if may_write && [[ -s .pawl/holder ]]; then : 2>/dev/null >.pawl/holder; fi
  close_lock
  trap : HUP
  trap - INT TERM
  send_notes
}

# No process that outlives the locked section is started in it, so closing frees the lock.
close_lock() {
  exec {lock_descriptor}<&-
  lock_descriptor=''
}

# For a request that only looks: waits for a switch that is under way.
observe_at_rest() {
  lock_and_observe
  unlock
}

report_busy() {
  local lines=()
  if [[ -f .pawl/holder ]]; then mapfile -t lines <.pawl/holder; fi
  if ((${#lines[@]} == 3)) && [[ -d /proc/${lines[0]} ]]; then
    send holder_pid "${lines[0]}" holder "${lines[1]}" holder_who "${lines[2]}"
  fi
  abort busy lock
}
