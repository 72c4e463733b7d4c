# Two locks on a release. Both are flocks, and so end with the process, however that ends.
#
#   in use   shared, on its meta directory: retention leaves it alone
#   a turn   exclusive, on its passport: only one job at a time has before-switch write into it

use_descriptors=() turn_descriptor=''

# Returns 1 if the release has no records, or has just been retired.
use_release() {
  local release=$1 descriptor
  has_passport "$release" || return
  { exec {descriptor}<".pawl/meta/$release.meta"; } 2>/dev/null || return
  use_descriptors+=("$descriptor")
  take_flock "$wire_patience" -s "$descriptor" || fail read ".pawl/meta/$release.meta"
  [[ -d releases/$release ]]
}

stop_using_releases() {
  local descriptor
  for descriptor in "${use_descriptors[@]}"; do exec {descriptor}<&-; done
  use_descriptors=()
}

# unless_in_use DIRECTORY COMMAND…
unless_in_use() {
  local directory=$1 descriptor status=0
  exec {descriptor}<"$directory" || return
  if take_flock 0 "$descriptor"; then
    "${@:2}" || status=$?
  else
    status=1
  fi
  exec {descriptor}<&-
  return $status
}

# Waits for any other job's hook. The root may have changed meanwhile, so it is read again.
take_turn() {
  local release=$1 deadline=$((SECONDS + ${request[hook_timeout]-0} + ${request[lock_timeout]-0}))
  end_turn
  if ! has_hook before-switch || ! has_passport "$release" || is_locked; then return 0; fi
  { exec {turn_descriptor}<".pawl/meta/$release.meta/passport.json"; } 2>/dev/null || return 0
  until announce lock && take_flock 5 "$turn_descriptor"; do
    (($? == 75)) || fail read ".pawl/meta/$release.meta"
    if ((SECONDS > deadline)); then abort busy turn "$release"; fi
  done
  observe
}

end_turn() {
  if [[ $turn_descriptor ]]; then exec {turn_descriptor}<&-; fi
  turn_descriptor=''
}
