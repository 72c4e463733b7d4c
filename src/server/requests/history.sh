# shellcheck shell=bash

serve_history() {
  require_own_binding || return 0
  admit 'done'
  has_root || return 0
  [[ ! -f journal.jsonl ]] || send_output journal last_lines "${request[limit]-+1}" journal.jsonl
}
