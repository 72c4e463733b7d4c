# shellcheck shell=bash
# The live previews of a root, for `status`.

send_previews() {
  local link name
  for link in "$root_path"/previews/*/current; do
    name=${link%/*} name=${name##*/}
    if is_preview_name "$name" && [[ ! -L ${link%/*} ]] && cd -- "${link%/*}"; then send_preview "$name"; fi
  done
  cd -- "$root_path" || fail root "$root_path"
}

send_preview() {
  local name=$1 live expiry='' passport
  find_linked_release live
  is_name "$live" || return 0
  read_number expiry lease
  read_passport passport "$live"
  send previews "$name $live $expiry $passport"
}
