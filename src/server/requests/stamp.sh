# shellcheck shell=bash
# stamp: claims the mtime for an upload that goes to several servers.

serve_stamp() {
  need stamp
  has_state_directory || fail protocol stamp
  open_workspace
  admit 'done'
  if is_far_ahead "${request[stamp]}"; then
    note clock-behind "${request[stamp]}"
  elif ! claim_stamp _ "${request[stamp]}"; then
    send_earliest_stamp
  fi
}
