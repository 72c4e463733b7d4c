# A release's own files are those that before-switch made or changed before it was first live. The record `own` has
# them, and `gone` has the published files that they took the place of.

# Before the hook: what is there already is not the hook's. The list has the paths of files, and the records of the rest.
note_strays() {
  local tree=releases/$1 meta=.pawl/meta/$1.meta strays=$workspace_path/strays
  : >"$strays" || fail write .pawl/uploads
  if was_just_installed "$1" || ((${#inspection_strays[@]} == 0)); then return 0; fi
  inside "$tree" list_structure | sorted | not_in known_records "$meta" |
    followed_by printf '%s\0' "${inspection_strays[@]}" | sorted >"$strays" || fail inspect "$1"
}

# After the hook: whatever differs from what pawl placed is the release's own.
record_own_files() {
  local release=$1 tree=releases/$1 meta=.pawl/meta/$1.meta work=$workspace_path writable
  announce_work inspect "$release"
  if [[ ! -w $meta ]] || is_as_listed "$tree" "$meta"; then return 0; fi
  open_writable_paths "$tree" "$meta"
  read_writable_pattern writable "$meta" || fail inspect "$release"
  list_hooks_work "$tree" "$meta" "$writable" | not_in_file "$work/strays" | inside "$tree" hash_listed |
    followed_by inside "$tree" list_structure | sorted | not_in_file "$work/strays" >"$work/present" ||
    fail inspect "$release"
  not_in placed_records "$meta" <"$work/present" | filter -v -E "^.{66}$writable" >"$work/own" || fail write "$meta"
  placed_records "$meta" | not_in_file "$work/present" >"$work/gone" || fail write "$meta"
  # If a rollback or a recovery has made it live meanwhile, what appears in it is the site's.
  if was_ever_live "$release" || [[ current -ef $tree ]]; then return 0; fi
  flush_files "$work"/{own,gone} || fail write "$meta"
  move_into "$meta" "$work"/{own,gone} || fail write "$meta"
  flush_directory "$meta" || fail write "$meta"
}

# The files to hash. In a writable path only those count that pawl placed, since the next release may take them.
list_hooks_work() {
  local tree=$1 meta=$2 writable=$3 list=$workspace_path/files
  inside "$tree" list_files >"$list" || return
  # shellcheck disable=SC2094 # both only read it
  also_in files_of placed_records "$meta" <"$list" | followed_by filter -v -E "^$writable" "$list" | sorted -u
}
