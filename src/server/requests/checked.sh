# checked: the record of an HTTP check.

serve_checked() {
  need op release check
  lock_and_observe
  admit 'done' release "${request[release]}"
  if [[ -f journal.jsonl ]]; then append_record check; fi
  unlock
}
