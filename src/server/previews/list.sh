# The live previews of a root, or the one that the request names, for `status`.

send_previews() {
  local link name now
  printf -v now '%(%s)T' -1
  send now "$now"
  if is_preview; then
    if has_root; then send_preview "$preview_name"; fi
    return
  fi
  for link in "$root_path"/previews/*/current; do
    name=${link%/*} name=${name##*/}
    if is_preview_name "$name" && [[ ! -L ${link%/*} ]] && cd -- "${link%/*}"; then send_preview "$name"; fi
  done
  cd -- "$root_path" || fail root "$root_path"
}

send_preview() {
  local name=$1 live expiry='' passport
  find_linked_release live
  if is_name "$live"; then
    read_number expiry lease
    read_passport passport "$live"
    send previews "$name $live $expiry $passport"
  fi
}
