# times: the mtimes that an upload to several servers must go by. One of them is also asked for the upload's own.

serve_times() {
  local tree=${base[tree]-current}/
  admit 'done'
  if has not_before; then
    await_probe
    choose_upload_time
    send time "$upload_time"
  fi
  if [[ -d $tree ]]; then
    announce_work inspect "${base[name]:-${state[live]}}"
    send_output times allow_status_1 walk "$tree" -type f -printf '%Ts %P\0' 2>/dev/null
  fi
  send_unusable
}
