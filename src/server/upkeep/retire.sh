# Retiring takes a release's name away under the lock. The tree and its records stay in their directories, as
# releases/.RELEASE.ID and .pawl/meta/RELEASE.ID.retired: that rename works even where they are another user's.

# Each turn under the lock chooses anew and takes a few, or a tenth if there are many.
readonly retire_batch=3 retire_turns=10
# The releases that the last call retired.
retired_releases=()

# retire_releases CHOOSER [MOST]. It waits only briefly for the lock: the next publish can do the rest.
retire_releases() {
  local chooser=$1 most=${2-1000000} chosen goal batch
  retired_releases=()
  "$chooser" chosen
  if ((${#chosen[@]} == 0)); then return; fi
  batch=$((retire_batch + ${#chosen[@]} / retire_turns))
  announce retire unknown
  read_mounts
  while ((${#retired_releases[@]} < most)) && try_lock 2; do
    goal=$((${#retired_releases[@]} + batch))
    observe
    "$chooser" chosen
    retire_until $((most < goal ? most : goal)) "${chosen[@]}"
    unlock
    if ((${#retired_releases[@]} < goal)); then break; fi
  done
}

# retire_until COUNT RELEASE…: leaves a release that is in use, or has a mount in it.
retire_until() {
  local count=$1 release
  for release in "${@:2}"; do
    if ((${#retired_releases[@]} >= count)); then break; fi
    if ! holds_mount "$release" && unless_in_use ".pawl/meta/$release.meta" set_aside_release "$release"; then
      retired_releases+=("$release")
    fi
  done
}

# If it stops between the two renames, the next try finds the same id.
set_aside_release() {
  local release=$1 id
  read_upload_id id "$release"
  if [[ -e .pawl/meta/$release.$id.retired ]]; then id=$id$RANDOM; fi
  ensure_directories ".pawl/meta/$release.meta" || return
  if [[ -e releases/$release || -L releases/$release ]]; then rename "releases/$release" "releases/.$release.$id" || return; fi
  rename ".pawl/meta/$release.meta" ".pawl/meta/$release.$id.retired" || return
  if is_withdrawn "$release"; then rm -f -- ".pawl/meta/$release.withdrawn" || true; fi
}
