# freeze, unfreeze and approve.

serve_freeze() {
  if [[ ${request[command]} == freeze ]]; then need reason; fi
  if [[ ${request[command]} == approve ]]; then need pipeline; fi
  settle admit_freeze
}
