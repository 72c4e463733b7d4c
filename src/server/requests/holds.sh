# holds: whether the live release has a file, or else an earlier one. That tells its fault from the web server's.
# It only reads.

serve_holds() {
  local web_root slot
  need page
  admit 'done'
  if [[ -z ${state[live]} ]]; then return; fi
  find_web_root web_root "${state[live]}"
  if [[ -f $web_root/${request[page]} ]]; then
    send held true
    return
  fi
  for slot in "${earlier_slots[@]}"; do
    if [[ -f earlier/$slot/${web_root#releases/*/}/${request[page]} ]]; then
      send held_earlier true
      return
    fi
  done
}
