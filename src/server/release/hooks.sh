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
    if is_noexec_hook $hook; then fail hook-noexec "$root_path/hooks/$hook"; fi
    if is_unfit_hook $hook; then fail hook-mode "$root_path/hooks/$hook"; fi
  done
}

# The end of the slow work before a switch.
before_switch() {
  local release=${decision[release]}
  if has_objection || has dry_run || ! has_any_hook; then return; fi
  await_probe
  unshare_for_hook "$release"
  if ! has_hook before-switch; then return; fi
  if is_first_switch_to "$release"; then
    note_strays "$release"
    run_hook before-switch "$release" "${state[live]}" || object veto
    record_own_files "$release"
  else
    run_hook before-switch "$release" "${state[live]}" || object veto
  fi
}

# It opens the workspace for the hook's records. A recovery on a full disk does without them.
is_first_switch_to() {
  local release=$1
  if ! has_passport "$release" || was_ever_live "$release"; then return 1; fi
  case ${request[command]} in
    publish) open_workspace ;;
    recover) try_workspace 2>/dev/null ;;
    *) false ;;
  esac
}

# Also on a retry, which would otherwise turn green without the hook ever having passed.
after_switch() {
  if has dry_run; then
    send_manifests
    return
  fi
  if [[ -z ${state[live]} ]]; then return; fi
  if has_hook after-switch; then
    # No slow work came before a retry, or before a switch that left the link alone.
    if [[ -z ${decision[prepare_for]} ]]; then unshare_for_hook "${state[live]}"; fi
    run_hook after-switch "${state[live]}" "${journal_past[0]-}" || send hook_failed true
  fi
  send_check_facts
}

# The output goes through a file, so a daemon that the hook leaves holds up nobody.
run_hook() {
  local hook=$1 release=$2 previous=$3 files output status=0
  need hook_timeout
  announce_work inspect "$release"
  place_hook_files files "$release" "$previous"
  announce "$hook"
  (become_hook "$hook" "$release" "$previous" "$files/changes") </dev/null >>"$files/output" 2>&1 || status=$?
  output=$(tail -c 65536 "$files/output" | base64 -w0) || output=''
  if [[ $files != "$workspace_path" ]]; then remove_trees "$files"; fi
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
  rm -f -- "$directory"/{changes,output} || return
  list_changes "$previous" "$release" >"$directory/changes" || return
  # A hook whose output cannot be written may fail for that alone, so there must be room for some.
  printf '%65536s' '' >"$directory/output" && : >"$directory/output"
}

become_hook() {
  local hook=$1 release=$2 previous=$3 changes=$4 commit
  leave_locks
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

# For a subshell, which must not keep what its parent holds.
leave_locks() {
  stop_using_releases
  end_turn
  leave_workspace
}
