# A root of previews holds a root for each, in previews/NAME. That is then the script's working directory, while the
# binding, the clock, hooks/ and shared/ stay those of root_path.

# The preview that the script is in, or would be in if it existed.
preview_name=''

holds_previews() { [[ -e $root_path/.pawl/previews ]]; }

is_preview() { [[ $preview_name ]]; }

is_preview_name() { [[ $1 =~ ^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$ ]]; }

enter_requested_preview() {
  preview_name=''
  if ! holds_previews && ! has previews; then return; fi
  # Each preview has an environment of its own.
  ignore_stream
  if has preview && [[ -s $root_path/.pawl/binding ]]; then
    if makes_preview; then make_preview "previews/${request[preview]}"; fi
    enter_preview "${request[preview]}"
  fi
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
    if [[ -L $path ]]; then abort refused preview-link "$path"; fi
  done
}

# A removal must shut out a publish that has not arrived yet, and so must a cancellation.
makes_preview() {
  local project
  may_write || return
  read_line project .pawl/binding
  [[ ${request[project]-$project} == "$project" ]] || return
  if [[ ${request[command]} == resolve ]]; then return 0; fi
  is_preview_switch && has pipeline
}

make_preview() {
  local path=$1
  if [[ -s $path/journal.jsonl && -d $path/.pawl/meta && -d $path/releases && -d .pawl/uploads ]]; then return; fi
  await_probe
  require_plain_preview "$root_path/$path"
  if [[ ${request[command]} == remove ]]; then free_reserve_if_full; fi
  # On a full disk, the expired ones make room.
  if ! mkdir -p -- .pawl/uploads "$path"/{.pawl/meta,releases} 2>/dev/null; then
    sweep_previews
    mkdir -p -- .pawl/uploads "$path"/{.pawl/meta,releases} || fail write "$path"
  fi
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
