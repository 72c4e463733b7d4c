# shellcheck shell=bash
# Builds a release from an upload and from the files of a base release. Nothing that the client says is believed:
# archives go into empty private directories, and the manifest is computed here.

readonly receive_base_failed=3 receive_large_bytes=4000000

# Leaves the verified release in the workspace, on disk. Returns 1 if the client must plan again.
receive_release() {
  local home=$PWD
  need digest
  may_write || fail protocol upload
  has_state_directory || fail protocol upload
  make_room
  open_tree_workspace
  ! is_preview || open_lease
  make_directories "$workspace_path"/{plan,meta} "$workspace_tree" || fail upload
  cd "$workspace_path" || fail upload
  receive_tree
  local status=$?
  cd "$home" || fail upload
  ((status == 0)) || return
  describe_release
  add_layout "$upload_time"
  unpin_releases
  announce flush "${request[bytes]-unknown}" "${request[entries]-}"
  flush_workspace || fail upload
}

receive_tree() {
  local digest packing
  announce assemble "${request[bytes]-unknown}" "${request[entries]-}"
  read_compressed | unpack_into plan || fail upload
  vet_plan || abort invalid archive
  select_from_base || decline_plan || return
  unpack_content
  vet_tree || abort invalid archive
  receive_blocks >meta/blocks || fail upload
  await_reused || abort invalid archive
  assemble
  split_off_web_directory || fail upload
  # This copy goes to the next upload's client, which needs only the start of each hash.
  columns 1-12,65- <meta/manifest | compress >meta/manifest.gz &
  packing=$!
  digest=$(hash_input <meta/manifest) || fail upload
  wait $packing || fail upload
  [[ $digest == "${request[digest]}" ]] || abort invalid digest "${base[name]}"
}

unpack_content() {
  print_content | unpack_into "$workspace_tree" && return
  ((PIPESTATUS[0] != receive_base_failed)) || abort failed base-altered "${base[name]}"
  fail upload
}

print_content() {
  follow_recipes || return $receive_base_failed
  read_compressed || return 1
}

# Files of the base were altered after the client was offered them.
decline_plan() {
  ((${#base_unusable[@]})) || abort invalid archive
  read_compressed >/dev/null || fail upload
  receive_blocks >/dev/null || fail upload
  send_unusable
  verdict failed base-altered "${base[name]}"
}

# The signatures that let the next upload be a patch. Only the client reads them.
receive_blocks() {
  has blocks || return 0
  if [[ ${request[blocks]} == more ]] && has_base && [[ -r ${base[meta]}/blocks ]]; then
    print_files "${base[meta]}/blocks" || return
  fi
  read_chunks
}

# Hashes what was received, takes over what is reused, and writes the manifest. A large upload keeps the disk busy meanwhile.
assemble() {
  local hashing reusing rehashing
  inside "$workspace_tree" hash_listed <received >hashed &
  hashing=$!
  : >edited || fail upload
  : >reused-at || fail upload
  if [[ -s reused ]]; then
    { reuse_files && : >reused-at; } &
    reusing=$!
  fi
  date_received_files
  ((${request[new_bytes]-0} < receive_large_bytes)) || flush_disks "$workspace_tree" || fail upload
  [[ ! -s reused ]] || wait "$reusing" || abort failed base-altered "${base[name]}"
  wait $hashing || fail upload
  list_edited_since_reuse >>edited &
  rehashing=$!
  inside "$workspace_tree" list_structure | sorted - reused hashed >meta/manifest || fail upload
  wait $rehashing || fail upload
  [[ ! -s edited ]] || abort failed base-altered "${base[name]}"
}

# A linked file still changes with the base's.
list_edited_since_reuse() {
  [[ -s reused ]] || return 0
  inside "$workspace_tree" list_suspects -cnewer "$PWD/reused-at" | rehash_reused "$workspace_tree"
}

# The client sends .pawl-web/ with the build. Like the marker it is no part of the digest, so its records go to `added`.
split_off_web_directory() {
  local path=${request[web_root]:+${request[web_root]}/}.pawl-web below
  : >added || return
  if [[ -e $workspace_tree/$path ]]; then
    pattern_below below "$path"
    rename meta/manifest records || return
    filter -E "^.{66}$below" records >added || return
    filter -v -E "^.{66}$below" records >meta/manifest
  fi
}

describe_release() {
  local meta=$workspace_path/meta key head rest=''
  for key in commit ref tag pipeline_url; do
    ! has $key || rest+=",\"$key\":${request[$key]}"
  done
  passport_head head "${decision[release]}"
  printf '%s%s"%s}\n' "$head" "${request[digest]}" "$rest" >"$meta/passport.json" || fail upload
  printf 'staged\n' >"$meta/life" || fail upload
  ! has bytes || printf '%s %s\n' "${request[bytes]}" "${request[entries]-}" >"$meta/size" || fail upload
  ! has may_lose || printf '%s\n' "${request[may_lose]}" >"$meta/may-lose" || fail upload
  ! has check_body || printf '%s\n' "${request[check_body]}" >"$meta/check-body" || fail upload
  ! has hints || printf '%s\n' "${request[hints]}" >"$meta/hints" || fail upload
  describe_excludes "$meta" || fail upload
}

# random_hex VARIABLE: 32 digits.
random_hex() {
  local variable=$1 uuid
  read -r uuid </proc/sys/kernel/random/uuid || fail read /proc/sys/kernel/random/uuid
  printf -v "$variable" %s "${uuid//-/}"
}
