# shellcheck shell=bash
# What .pawl/meta/RELEASE.meta says about a release, and the pins that keep a release from retention.
# A read_* or find_* function sets the variable that it is given, to nothing if there is no answer.

# Shared flocks on those directories. They end with the process, however that ends.
pin_descriptors=()

is_numbered() { [[ $1 =~ ^$number_pattern-[0-9a-f]{8}$ ]]; }

# Anything else that is or was live is an adopted release.
has_passport() { [[ -f .pawl/meta/$1.meta/passport.json ]] && is_numbered "$1"; }

# The name alone proves nothing: other tools call releases TIMESTAMP-COMMIT.
is_pawls_release() {
  local release=$1 markers
  is_numbered "$release" || return
  ! has_passport "$release" || return 0
  markers=$(allow_status_1 walk "releases/$release/" -name 'pawl-*.txt' -print -quit 2>/dev/null) || fail read "releases/$release"
  [[ $markers ]]
}

read_passport() {
  local variable=$1 release=$2
  printf -v "$variable" ''
  ! has_passport "$release" || read_line "$variable" ".pawl/meta/$release.meta/passport.json"
}

# How the passport of this request's release begins.
passport_head() {
  local variable=$1 release=$2
  printf -v "$variable" '{"format":%s,"release":"%s","pipeline_id":%s,"project":%s,"stream":%s,"digest":"' "$root_format" \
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
  is_hex "${!variable}" 8 || printf -v "$variable" 0
}

is_newer_upload() { [[ .pawl/meta/$1.meta/passport.json -nt .pawl/meta/$2.meta/passport.json ]]; }

is_older_upload() { is_newer_upload "$2" "$1"; }

# The marker's ./path.
read_marker() {
  local variable=$1 release=$2
  printf -v "$variable" ''
  ! has_passport "$release" || IFS= read -r -d '' "${variable?}" <".pawl/meta/$release.meta/marker" || true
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
  [[ $release ]] || return 0
  find_web_root served "$release"
  for name in index.html index.htm index.php; do
    [[ ! -e $served/$name ]] || printf -v "$variable" %s $name
  done
}

# read_writable ARRAY META
read_writable() {
  local array=$1 file=$2/writable
  [[ -f $file ]] || file=/dev/null
  mapfile -d '' "$array" <"$file"
}

predates_reset() { [[ -e .pawl/meta/$1.meta/before-reset ]]; }

# The numbers of releases from before a reset are no longer evidence.
mark_before_reset() {
  local path meta
  for path in releases/*; do
    is_numbered "${path#*/}" || continue
    meta=.pawl/meta/${path#*/}.meta
    make_directories_once "$meta" || fail write "$meta"
    create_file "$meta/before-reset" || fail write "$meta"
  done
  flush_disks .pawl || fail write .pawl/meta
}

# Returns 1 if the release is not pawl's, or has just been retired.
pin_release() {
  local release=$1 descriptor
  has_passport "$release" || return
  { exec {descriptor}<".pawl/meta/$release.meta"; } 2>/dev/null || return
  pin_descriptors+=("$descriptor")
  take_flock "$wire_patience" -s "$descriptor" || fail read ".pawl/meta/$release.meta"
  [[ -d releases/$release ]]
}

unpin_releases() {
  local descriptor
  for descriptor in "${pin_descriptors[@]}"; do exec {descriptor}<&-; done
  pin_descriptors=()
}

# announce_work STEP RELEASE: for a step that takes as long as the release is large.
announce_work() {
  local step=$1 release=$2 size
  read_line size ".pawl/meta/$release.meta/size"
  announce "$step" "${size:-unknown}"
}
