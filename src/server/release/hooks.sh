# shellcheck shell=bash
# The owner's hooks, in ROOT/hooks. They run without the lock, and get none of this script's descriptors.

has_hook() { [[ -e $root_path/hooks/$1 || -L $root_path/hooks/$1 ]]; }

has_any_hook() { has_hook before-switch || has_hook after-switch; }

is_unfit_hook() { has_hook "$1" && [[ ! -f $root_path/hooks/$1 || ! -x $root_path/hooks/$1 ]]; }

is_noexec_hook() {
  local path=$root_path/hooks/$1
  [[ -f $path && ! -x $path ]] && has_executable_mode "$path"
}

require_fit_hooks() {
  local hook
  for hook in before-switch after-switch; do
    ! is_noexec_hook $hook || fail hook-noexec "$root_path/hooks/$hook"
    ! is_unfit_hook $hook || fail hook-mode "$root_path/hooks/$hook"
  done
}

# The end of the slow work before a switch.
before_switch() {
  local release=${decision[release]} is_new=''
  ! has_objection || return 0
  has_any_hook || return 0
  ! has dry_run || return 0
  await_probe
  give_own_inodes "$release"
  has_hook before-switch || return 0
  if has_passport "$release" && ! was_ever_live "$release" && [[ ${request[command]} != rollback ]]; then is_new=true; fi
  [[ $is_new && ${request[command]} == publish ]] || try_workspace 2>/dev/null || is_new=''
  [[ -z $is_new ]] || note_strays "$release"
  run_hook before-switch "$release" "${state[live]}" || object veto
  [[ -z $is_new ]] || record_own_files "$release"
}

# Also on a retry, which would otherwise turn green without the hook ever having passed.
after_switch() {
  if has dry_run; then
    send_manifests
    return
  fi
  [[ ${state[live]} ]] || return 0
  if has_hook after-switch; then
    # No slow work came before a retry, or before a switch that left the link alone.
    [[ ${decision[basis]} ]] || give_own_inodes "${state[live]}"
    run_hook after-switch "${state[live]}" "${journal_past[0]-}" || send hook_failed true
  fi
  send_check_facts
}

# A way back matters more than the files of other releases, so only a publish stops for want of room.
give_own_inodes() {
  local release=$1
  unshare_inodes "$release" && return
  [[ ${request[command]} != publish ]] || fail unshare "$release"
  note shared-inodes "$release"
}

# The output goes through a file, so a daemon that the hook leaves holds up nobody.
run_hook() {
  local hook=$1 release=$2 previous=$3 files output status=0
  need hook_timeout
  announce_work inspect "$release"
  place_hook_files files "$release" "$previous"
  announce "$hook"
  (become_hook "$hook" "$release" "$previous" "$files/changes") </dev/null >>"$files/output" 2>&1 || status=$?
  output=$(last_bytes 65536 "$files/output" | as_text) || output=''
  [[ $files == "$workspace_path" ]] || remove_trees "$files"
  send hook "$hook $status $output"
  ((status == 0))
}

# In the workspace, or elsewhere if the root's disk is full.
place_hook_files() {
  local variable=$1 release=$2 previous=$3 directory
  if try_workspace && write_hook_files "$workspace_path" "$release" "$previous"; then
    directory=$workspace_path
  else
    directory=$(make_temporary_directory) || fail write .pawl/uploads
    write_hook_files "$directory" "$release" "$previous" || fail inspect "$release"
  fi 2>/dev/null
  printf -v "$variable" %s "$directory"
}

write_hook_files() {
  local directory=$1 release=$2 previous=$3
  remove_files "$directory"/{changes,output} || return
  list_changes "$previous" "$release" >"$directory/changes" || return
  # A hook whose output cannot be written may fail for that alone, so there must be room for some.
  printf '%65536s' '' >"$directory/output" && : >"$directory/output"
}

become_hook() {
  local hook=$1 release=$2 previous=$3 changes=$4 commit
  unpin_releases
  leave_workspace
  unset LC_ALL TZ
  read_commit commit "${release:-$previous}"
  decode_text PAWL_COMMIT "$commit"
  decode_text PAWL_WHO "${request[who]-}"
  decode_text PAWL_REASON "${request[reason]-}"
  export PAWL_COMMIT PAWL_WHO PAWL_REASON PAWL_CHANGES=$changes PAWL_SWITCH=${request[resolving]-${request[command]}} \
    PAWL_ROOT=$root_path PAWL_RELEASE=$release PAWL_PREVIOUS_RELEASE=$previous PAWL_PREVIEW=$preview_name \
    PAWL_RELEASE_DIR=$PWD/releases/${release:-$previous}
  become_limited "${request[hook_timeout]/#0/1}" "$root_path/hooks/$hook"
}
