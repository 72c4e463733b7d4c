# shellcheck shell=bash
# freeze, unfreeze and approve.

serve_freeze() {
  [[ ${request[command]} != freeze ]] || need reason
  [[ ${request[command]} != approve ]] || need pipeline
  settle admit_freeze
}
