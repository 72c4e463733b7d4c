# The wire. A reply is frames of "TOKEN key length\n" and that many bytes, the last one named "end".

readonly wire_protocol=3
# How many seconds the client may stay silent.
readonly wire_patience=3600
wire_token=pawl
wire_notes=()

use_token() { wire_token=$1; }

# send KEY VALUE [KEY VALUE]…: empty values are left out. Fails if the client has gone.
send() {
  local frames=''
  while (($#)); do
    if [[ $2 ]]; then frames+="$wire_token $1 ${#2}"$'\n'$2; fi
    shift 2
  done
  printf '%s' "$frames" 2>/dev/null
}

send_each() {
  local key=$1 value
  for value in "${@:2}"; do send "$key" "$value"; done
}

send_file() {
  local key=$1 file=$2 size
  if [[ ! -s $file || ! -r $file ]]; then return; fi
  size=$(stat -c %s -- "$file") || fail read "$file"
  printf '%s %s %s\n' "$wire_token" "$key" "$size"
  # Half a frame cannot be followed by a reply.
  copy_bytes "$size" <"$file" || exit 1
}

# send_output KEY COMMAND…: for output that may be long or hold NULs.
send_output() {
  local key=$1 packed
  packed=$("${@:2}" | gzip -1 | base64 -w0) || fail read "$key"
  send "$key" "$packed"
}

# Something for the job's log, which the client shows at once. Under the lock it waits, since sending can block.
note() {
  local kind=$1 subject=$2
  wire_notes+=("$kind $subject")
  if ! is_locked; then send_notes; fi
}

send_notes() {
  send_each note "${wire_notes[@]}"
  wire_notes=()
}

# announce STEP [BYTES ENTRIES]: tells the client what the next silence is for, and how much work that is.
announce() { send step "$*"; }

end_reply() { printf '%s end 0\n' "$wire_token" 2>/dev/null; }

# Copies chunks ("length\n" and that many bytes, until a length of 0) from the client to stdout.
read_chunks() {
  local length
  while read -r -n 12 -t "$wire_patience" length && [[ $length =~ ^[0-9]{1,9}$ ]]; do
    if [[ $length == 0 ]]; then return 0; fi
    # Buffers hide a slow link's progress from the client, and ssh's keepalives queue behind the upload.
    copy_bytes_with_progress "$length" || return
  done
  return 1
}

# The name of a codec on a line, and then chunks.
read_compressed() {
  local codec
  read -r -n 12 -t "$wire_patience" codec || return
  [[ $codec == @(gzip|zstd) ]] || return
  read_chunks | "$codec" -dcq
}
