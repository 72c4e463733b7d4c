# shellcheck shell=bash
# Retiring takes a release's name away under the lock. The tree and its records stay in their directories, as
# releases/.RELEASE.ID and .pawl/meta/RELEASE.ID.retired: that rename works even where they are another user's.

# Each turn under the lock chooses anew and takes a few, or a tenth if there are many.
readonly retire_batch=3 retire_turns=10
# The releases that the last call retired.
retired_releases=()

# retire_releases CHOOSER [MOST]. It waits only briefly for the lock: the next publish can do the rest.
retire_releases() {
  local chooser=$1 most=${2-1000000} victims before batch
  retired_releases=()
  "$chooser" victims
  ((${#victims[@]})) || return 0
  batch=$((retire_batch + ${#victims[@]} / retire_turns))
  announce retire unknown
  read_mounts
  while ((${#retired_releases[@]} < most)) && try_lock 2; do
    before=${#retired_releases[@]}
    observe
    "$chooser" victims
    retire_some $((most < before + batch ? most : before + batch)) "${victims[@]}"
    unlock
    ((${#retired_releases[@]} == before + batch)) || break
  done
}

# Leaves a release that is pinned, or has a mount in it.
retire_some() {
  local until=$1 release pin
  for release in "${@:2}"; do
    ((${#retired_releases[@]} < until)) || break
    ! holds_mount "$release" || continue
    exec {pin}<".pawl/meta/$release.meta" || continue
    if take_flock 0 "$pin" && set_aside_release "$release"; then retired_releases+=("$release"); fi
    exec {pin}<&-
  done
}

# If it stops between the two renames, the next try finds the same id.
set_aside_release() {
  local release=$1 id
  read_upload_id id "$release"
  [[ ! -e .pawl/meta/$release.$id.retired ]] || id=$id$RANDOM
  make_directories_once ".pawl/meta/$release.meta" || return
  [[ ! -e releases/$release && ! -L releases/$release ]] || rename "releases/$release" "releases/.$release.$id" || return
  rename ".pawl/meta/$release.meta" ".pawl/meta/$release.$id.retired" || return
  if is_withdrawn "$release"; then remove_files ".pawl/meta/$release.withdrawn" || true; fi
}
