# shellcheck shell=bash
# holds: whether the live release has a file that did not load. That tells its fault from the web server's. It only reads.

serve_holds() {
  local web_root
  need page
  admit 'done'
  [[ ${state[live]} ]] || return 0
  find_web_root web_root "${state[live]}"
  if [[ -f $web_root/${request[page]} ]]; then send held true; fi
}
