# init: binds the root and sets its generation.

serve_init() {
  apply_rules admit_init
  # An initialised root is left as it is, and a request that fails leaves none of pawl's files behind.
  if outcome_is 'done' && ! decided admitted; then return; fi
  if ! decided admitted && ! has_state_directory; then return; fi
  settle admit_init make_root
}

make_root() {
  local path
  await_probe
  mkdir -p -- "$root_path"/{.pawl/meta,releases} || fail root "$root_path"
  enter_root
  if [[ ${state[link]} == none ]]; then
    # A root made under umask 077 would hide the site from the web server.
    for path in . releases; do
      walk $path -maxdepth 0 -perm 700 -print0 | xargs -0r chmod 755 || fail root "$root_path"
    done
    if has adopt; then copy_old_site || fail adopt "${request[adopt]}"; fi
  fi
  start_clock
  announce flush unknown
  flush_disks . || fail write .
}
