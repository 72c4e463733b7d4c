# shellcheck shell=bash
# checked: the record of an HTTP check.

serve_checked() {
  need op release check
  lock_and_observe
  admit 'done' release "${request[release]}"
  [[ ! -f journal.jsonl ]] || append_record check
  unlock
}
