# A preview has the file `lease` while it may hold anything, so one glob finds all that matter among any number of
# removed ones. It has the time at which the preview expires, in seconds, and is empty if only leftovers are there.

# Under the lock.
renew_lease() {
  local now
  printf -v now '%(%s)T' -1
  write_file lease $((now + ${request[keep_days]-30} * 86400))
  # The hook for a removal is no longer owed once the preview is back.
  if [[ ${request[command]} == publish ]]; then remove_file .pawl/hook-owed; fi
}

has_ended() { [[ -f $1 && ! -s $1 ]]; }

has_expired() {
  local file=$1 expiry now
  read_number expiry "$file" || return
  printf -v now '%(%s)T' -1
  ((expiry <= now))
}

# Under the lock. A staged release waits for its click.
lease_for_staged() {
  if [[ ${request[command]} == stage && ! -s lease ]]; then renew_lease; fi
}

# A preview with no release of its own takes its base from the one that was published last.
borrow_base() {
  local lease newest='' home=$PWD live
  for lease in "$root_path"/previews/*/lease; do
    if [[ ! $lease -nt $newest || ! -s $lease || ! -L ${lease%/*}/current || -L ${lease%/*} ]]; then continue; fi
    # An expired one may have to make room for this very upload.
    if ! has_expired "$lease"; then newest=$lease; fi
  done
  if [[ -z $newest ]]; then return; fi
  cd -- "${newest%/*}" || return 0
  find_linked_release live
  use_as_base "$live"
  cd -- "$home" || fail root "$home"
}

# By the link alone, and with no new process.
find_linked_release() {
  local variable=$1 path
  printf -v "$variable" ''
  for path in releases/*; do
    if [[ current -ef $path ]]; then printf -v "$variable" %s "${path#*/}"; fi
  done
}
