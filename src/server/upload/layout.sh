# What pawl adds to a build in the workspace: links to shared paths, writable directories and the marker.

# It runs in the workspace.
add_layout() {
  local path
  for path in "${request_shared[@]}"; do link_shared "$path"; done
  for path in "${request_writable[@]}"; do make_writable "$path"; done
  add_marker
  sorted added >meta/added || fail upload
  if [[ -s meta/gone ]]; then sorted -o meta/gone meta/gone || fail upload; fi
  describe layout "${request[web_root]-}" "${request_shared[@]%/}"
  open_writable_paths "$workspace_tree" meta
}

# A click that names no layout takes the one that was staged.
has_requested_layout() {
  local meta=.pawl/meta/$1.meta writable staged wanted
  read_writable writable "$meta"
  if has writable && [[ ${request_writable[*]} != "${writable[*]}" ]]; then return 1; fi
  if ! has web_root && ! has shared; then return 0; fi
  read_text staged "$meta/layout"
  printf -v wanted '%s\n' "${request[web_root]-}" "${request_shared[@]%/}"
  [[ $staged == "$wanted" ]]
}

add_marker() {
  local web_root=.${request[web_root]:+/${request[web_root]}} token marker body sum dating
  # Derived, so that every server and every retry gives a release the same.
  passport_head token "${decision[release]}"
  token=$(printf %s "$token${request[digest]}" | hash_input) || fail upload
  marker=$web_root/pawl-${token:0:32}.txt
  [[ -d $workspace_tree/$web_root ]] || abort invalid web-root "$web_root"
  is_vacant "$marker" || abort invalid web-root "$web_root"
  marker_body body "${decision[release]}" "$marker"
  printf '%s\n' "$body" >"$workspace_tree/$marker" || fail upload
  printf %s "$marker" >meta/marker || fail upload
  { chmod 644 "$workspace_tree/$marker" && touch -d "@$upload_time" -- "$workspace_tree/$marker"; } &
  dating=$!
  sum=$(hash_input <"$workspace_tree/$marker") || fail upload
  printf '%s  %s\0' "$sum" "$marker" >>added || fail upload
  wait $dating || fail upload
}

# Whether the ./path is free in the tree, with nothing but real directories above it.
is_vacant() {
  local path=$1 tree=$workspace_tree
  if [[ -e $tree/$path || -L $tree/$path ]]; then return 1; fi
  while path=${path%/*} && [[ $path != . ]]; do
    if [[ -L $tree/$path || (-e $tree/$path && ! -d $tree/$path) ]]; then return 1; fi
  done
}
