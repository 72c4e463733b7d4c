serve_history() {
  require_binding_if_bound || return 0
  admit 'done'
  if has_root && [[ -f journal.jsonl ]]; then send_output journal tail -n "${request[limit]-+1}" journal.jsonl; fi
}
