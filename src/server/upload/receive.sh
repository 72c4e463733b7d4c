# Builds a release from an upload and from the files of a base release. Nothing that the client says is believed:
# archives go into empty private directories, and the manifest is computed here.

readonly receive_base_failed=3 receive_large_bytes=4000000

# Leaves the verified release in the workspace, on disk. Returns 1 if the client must plan again.
receive_release() {
  local home=$PWD status=0
  if ! may_write || ! has_state_directory; then fail protocol upload; fi
  make_room
  open_tree_workspace
  # By its lease, a sweep finds a preview whose upload was cut short.
  if is_preview; then create_file lease || fail write lease; fi
  mkdir -p -- "$workspace_path"/{plan,meta} "$workspace_tree" || fail upload
  cd "$workspace_path" || fail upload
  build_release || status=$?
  cd "$home" || fail upload
  if ((status == 0)); then
    stop_using_releases
    return 0
  fi
  # Files of the base were altered after the client was offered them.
  if [[ -e $workspace_path/before ]]; then inspect_base_again; fi
  send_unusable
  verdict failed base-altered "${base[name]}"
}

# It runs in the workspace, as do all below. Returns 1 if the base cannot give what the plan asks for.
build_release() {
  announce assemble "${request[bytes]-unknown}" "${request[entries]-}"
  unpack_upload || return
  assemble_tree || return
  write_manifest
  describe_release
  add_layout
  flush_and_list
}

unpack_upload() {
  local listing
  read_compressed | unpack_into plan || fail upload
  vet_plan || abort invalid archive
  list_reused &
  listing=$!
  if ((${#base_unusable[@]})); then wait $listing || fail upload; fi
  if ! is_plan_possible; then
    skip_upload
    return 1
  fi
  if ! print_content | unpack_into "$workspace_tree"; then
    if ((PIPESTATUS[0] == receive_base_failed)); then abort failed base-altered "${base[name]}"; fi
    fail upload
  fi
  vet_tree || abort invalid archive
  receive_blocks >meta/blocks || fail upload
  if ((${#base_unusable[@]} == 0)); then wait $listing || fail upload; fi
  if [[ -s forged ]]; then abort invalid archive; fi
}

print_content() {
  follow_recipes || return $receive_base_failed
  read_compressed || return 1
}

skip_upload() {
  if ((${#base_unusable[@]} == 0)); then abort invalid archive; fi
  read_compressed >/dev/null || fail upload
  receive_blocks >/dev/null || fail upload
}

# The signatures that let the next upload be a patch. Only the client reads them.
receive_blocks() {
  if ! has blocks; then return; fi
  if [[ ${request[blocks]} == more ]] && has_base && [[ -r ${base[meta]}/blocks ]]; then
    cat -- "${base[meta]}/blocks" || return
  fi
  read_chunks
}

# Hashes and dates what was received, and takes over what is reused. A large upload keeps the disk busy meanwhile.
assemble_tree() {
  local hashing reusing status=0
  inside "$workspace_tree" hash_listed <received >hashed &
  hashing=$!
  if [[ -s reused ]]; then reuse_files; fi &
  reusing=$!
  date_received_files
  if ((${request[new_bytes]-0} >= receive_large_bytes)); then flush_disks "$workspace_tree" || fail upload; fi
  wait $hashing || fail upload
  wait $reusing || status=$?
  ((status <= 1)) || fail upload
  return $status
}

write_manifest() {
  local web_directory=${request[web_root]:+${request[web_root]}/}.pawl-web below digest packing protecting
  protect_shared_files &
  protecting=$!
  inside "$workspace_tree" list_structure | sorted - reused hashed >meta/manifest || fail upload
  : >added || fail upload
  # The client sends .pawl-web/ with the build. Like the marker it is no part of the digest.
  if [[ -e $workspace_tree/$web_directory ]]; then
    pattern_below below "$web_directory"
    rename meta/manifest records || fail upload
    filter -E "^.{66}$below" records >added || fail upload
    filter -v -E "^.{66}$below" records >meta/manifest || fail upload
  fi
  # This copy goes to the next upload's client, which needs only the start of each hash.
  cut -z -c 1-12,65- <meta/manifest | gzip -1 >meta/manifest.gz &
  packing=$!
  digest=$(hash_input <meta/manifest) || fail upload
  wait $packing || fail upload
  wait $protecting || fail upload
  [[ $digest == "${request[digest]}" ]] || abort invalid digest "${base[name]}"
}

describe_release() {
  local key head rest='' id
  for key in commit ref tag pipeline_url; do
    if has $key; then rest+=",\"$key\":${request[$key]}"; fi
  done
  passport_head head "${decision[release]}"
  printf '%s%s"%s}\n' "$head" "${request[digest]}" "$rest" >meta/passport.json || fail upload
  random_hex id
  describe id "${id:0:8}"
  describe life staged
  if has bytes; then describe size "${request[bytes]} ${request[entries]-}"; fi
  if has may_lose; then describe may-lose "${request[may_lose]}"; fi
  if has check_body; then describe check-body "${request[check_body]}"; fi
  if has hints; then describe hints "${request[hints]}"; fi
  if has allow; then describe allow "${request_allows[@]}"; fi
  if has exclude; then
    describe exclude "${request_excludes[@]}"
    describe clean-of "${request_excludes[@]}"
  fi
}

# describe FILE LINE…
describe() { printf '%s\n' "${@:2}" >"meta/$1" || fail upload; }

# The listing need not be on disk, so it is made while the disk works.
flush_and_list() {
  local flushing status=0
  announce flush "${request[bytes]-unknown}" "${request[entries]-}"
  flush_workspace &
  flushing=$!
  inside "$workspace_tree" list_tree >meta/listing || fail upload
  was_reuse_undisturbed || status=$?
  wait $flushing || fail upload
  return $status
}

# random_hex VARIABLE: 32 digits.
random_hex() {
  local variable=$1 uuid
  read -r uuid </proc/sys/kernel/random/uuid || fail read /proc/sys/kernel/random/uuid
  printf -v "$variable" %s "${uuid//-/}"
}
