# What .pawl/meta/RELEASE.meta says about a release.
# A read_* or find_* function sets the variable that it is given, to nothing if there is no answer.

# The passport's own format.
readonly passport_format=1

is_numbered() { [[ $1 =~ ^$number_pattern-[0-9a-f]{8}$ ]]; }

has_passport() { [[ -f .pawl/meta/$1.meta/passport.json ]] && is_numbered "$1"; }

# Anything else that is or was live is an adopted release. The name alone proves nothing, since other tools call
# releases TIMESTAMP-COMMIT. So where the passport is lost, the journal or the marker must tell.
is_pawls_release() {
  local release=$1 signs
  is_numbered "$release" || return
  if has_passport "$release" || [[ -e .pawl/meta/$release.meta/manifest ]]; then return 0; fi
  signs=$(find_publish "$release") || fail read journal.jsonl
  if [[ -z $signs ]]; then
    signs=$(allow_status_1 walk "releases/$release/" -name 'pawl-*.txt' -print -quit 2>/dev/null) || fail read "releases/$release"
  fi
  [[ $signs ]]
}

# Whether there is anything to check the release against: a manifest that has the passport's digest.
has_records() {
  local release=$1 meta=.pawl/meta/$1.meta passport digest
  [[ -r $meta/passport.json && -r $meta/manifest && -r $meta/added ]] || return
  read_passport passport "$release"
  digest=$(hash_input <"$meta/manifest") || fail inspect "$release"
  [[ $passport == *",\"digest\":\"$digest\""* ]]
}

read_passport() {
  local variable=$1 release=$2
  printf -v "$variable" ''
  if has_passport "$release"; then read_line "$variable" ".pawl/meta/$release.meta/passport.json"; fi
}

# How the passport of this request's release begins.
passport_head() {
  local variable=$1 release=$2
  printf -v "$variable" '{"format":%s,"release":"%s","pipeline_id":%s,"project":%s,"stream":%s,"digest":"' "$passport_format" \
    "$release" "${request[pipeline]}" "${request[project]-${state[project]}}" "${request[stream]-${state[stream]}}"
}

# As a JSON string.
read_commit() {
  local variable=$1 release=$2 json
  read_passport json "$release"
  printf -v "$variable" ''
  if [[ $json =~ ,\"commit\":($text_pattern) ]]; then printf -v "$variable" %s "${BASH_REMATCH[1]}"; fi
}

# Tells two uploads of one release apart.
read_upload_id() {
  local variable=$1 release=$2
  read_line "$variable" ".pawl/meta/$release.meta/id"
  if ! is_hex "${!variable}" 8; then printf -v "$variable" 0; fi
}

is_newer_upload() { [[ .pawl/meta/$1.meta/passport.json -nt .pawl/meta/$2.meta/passport.json ]]; }

is_older_upload() { is_newer_upload "$2" "$1"; }

# The marker's ./path.
read_marker() {
  local variable=$1 release=$2
  printf -v "$variable" ''
  if has_passport "$release"; then read_text "$variable" ".pawl/meta/$release.meta/marker"; fi
}

marker_body() {
  local variable=$1 release=$2 path=$3
  printf -v "$variable" '%s %s' "$release" "${path##*/}"
}

# The directory that the web server serves.
find_web_root() {
  local variable=$1 release=$2 marker_path
  read_marker marker_path "$release"
  marker_path=${marker_path:-${request[web_root]-.}/}
  printf -v "$variable" %s "releases/$release/${marker_path%/*}"
}

find_front_page() {
  local variable=$1 release=$2 served name
  printf -v "$variable" ''
  if [[ -z $release ]]; then return; fi
  find_web_root served "$release"
  for name in index.html index.htm index.php; do
    if [[ -e $served/$name ]]; then printf -v "$variable" %s $name; fi
  done
}

# read_shared ARRAY RELEASE
read_shared() {
  local array=$1 file=.pawl/meta/$2.meta/layout
  if [[ ! -r $file ]]; then file=/dev/null; fi
  mapfile -t -s 1 "$array" <"$file"
}

# read_writable ARRAY META
read_writable() {
  local array=$1 file=$2/writable
  if [[ ! -f $file ]]; then file=/dev/null; fi
  mapfile -d '' "$array" <"$file"
}

read_writable_pattern() {
  local variable=$1 meta=$2 directories
  read_writable directories "$meta" || return
  pattern_below "$variable" "${directories[@]}"
}

predates_reset() { [[ -e .pawl/meta/$1.meta/before-reset ]]; }

# The numbers of releases from before a reset are no longer evidence.
mark_before_reset() {
  local path meta
  for path in releases/*; do
    is_numbered "${path#*/}" || continue
    meta=.pawl/meta/${path#*/}.meta
    ensure_directories "$meta" || fail write "$meta"
    create_file "$meta/before-reset" || fail write "$meta"
  done
  flush_disks .pawl || fail write .pawl/meta
}

# announce_work STEP RELEASE: for a step that takes as long as the release is large.
announce_work() {
  local step=$1 release=$2 size
  read_line size ".pawl/meta/$release.meta/size"
  announce "$step" "${size:-unknown}"
}
