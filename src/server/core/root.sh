# The root, which is the script's working directory while it exists.

readonly root_format=3
# The format is 0 if the root has none yet.
root_path='' root_entered='' root_stored_format=0

choose_root() { root_path=$(server_path "$1") || fail root "$1"; }

server_path() {
  local path=$1
  if [[ $path == \~ || $path == \~/* ]]; then path=$HOME${path#\~}; fi
  if [[ $path != /* ]]; then path=$HOME/$path; fi
  realpath -m -- "$path"
}

enter_root() {
  root_stored_format=0
  enter_site "$root_path"
  if has_root; then read_number root_stored_format .pawl/format; fi
  if ((root_stored_format > root_format)); then abort refused format "$root_stored_format"; fi
}

# The root itself, or one of its previews.
enter_site() {
  local path=$1
  root_entered=''
  if [[ ! -e $path ]]; then return; fi
  cd -- "$path" || fail root "$path"
  root_entered=true
  if [[ -e .pawl && ! -x .pawl ]]; then fail not-owner "$path"; fi
}

has_root() { [[ $root_entered ]]; }

has_state_directory() { has_root && [[ -d .pawl ]]; }

# inside DIRECTORY COMMAND…
inside() (
  cd -- "$1" || exit
  "${@:2}"
)

# is_plain_directory TOP PATH: whether TOP/PATH is a directory that is reached through no link below TOP.
is_plain_directory() {
  local top=$1 path=./$2
  while [[ $path != . ]]; do
    [[ -d $top/$path && ! -L $top/$path ]] || return
    path=${path%/*}
  done
}
