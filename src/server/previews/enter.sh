# shellcheck shell=bash
# A root of previews holds a root for each, in previews/NAME. That is then the script's working directory, while the
# binding, the clock, hooks/ and shared/ stay those of root_path.

# Later than a site's, so that a pawl without previews refuses the root.
readonly previews_format=2
# The preview that the script is in, or would be in if it existed.
preview_name=''

holds_previews() { [[ -e $root_path/.pawl/previews ]]; }

is_preview() { [[ $preview_name ]]; }

is_preview_name() { [[ $1 =~ ^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$ ]]; }

enter_requested_preview() {
  preview_name=''
  holds_previews || has previews || return 0
  # Each preview has an environment of its own.
  ignore_stream
  has preview || return 0
  [[ -s $root_path/.pawl/binding ]] || return 0
  ! makes_preview || make_preview "previews/${request[preview]}"
  enter_preview "${request[preview]}"
}

enter_preview() {
  local name=$1 path=$root_path/previews/$1
  preview_name=$name
  require_plain_preview "$path"
  enter_site "$path"
}

# What pawl writes and removes must lie inside the root.
require_plain_preview() {
  local path
  for path in "${1%/*}" "$1" "$1"/{releases,.pawl,.pawl/meta,.pawl/uploads}; do
    [[ ! -L $path ]] || abort refused preview-link "$path"
  done
}

# A removal must shut out a publish that has not arrived yet, and so must a cancellation.
makes_preview() {
  local project
  may_write || return
  read_line project .pawl/binding
  [[ ${request[project]-$project} == "$project" ]] || return
  [[ ${request[command]} != resolve ]] || return 0
  is_tending_request && has pipeline
}

make_preview() {
  local path=$1
  [[ ! -s $path/journal.jsonl || ! -d $path/.pawl/meta || ! -d $path/releases || ! -d .pawl/uploads ]] || return 0
  await_probe
  require_plain_preview "$root_path/$path"
  [[ ${request[command]} != remove ]] || free_reserve_if_full
  make_directories .pawl/uploads "$path"/{.pawl/meta,releases} || fail write "$path"
  flush_directory previews || fail write "$path"
  flush_directory . || fail write "$path"
}

# A preview needs no init: until something is written, it is settled at the root's generation.
complete_preview_state() {
  local first=0
  read_binding
  read_number first "$root_path/max-generation"
  assume_state "\"review/$preview_name\"" "$first"
  if [[ -z ${journal[known]} && ${state[link]} == none && ${state[counter]} == "$first" ]]; then begin_journal "$first"; fi
}

# Under the lock, as the first step of `init --previews`.
mark_previews_root() {
  write_file .pawl/previews ''
  write_file .pawl/format "$previews_format"
}
