# Links from the tree in the workspace to ROOT/shared, and the shared directories that pawl makes.

# A missing shared path is made as a directory, unless it looks like a file.
require_shared_files() {
  local path
  for path in "${request_shared[@]}"; do
    if [[ ${path##*/} == *.* && ! -e $root_path/shared/$path ]]; then abort invalid shared-missing "$path"; fi
  done
}

link_shared() {
  local path=${1%/} slashes target
  slashes=${path//[^\/]/}
  target=../../${slashes//\//../}shared/$path
  if is_preview; then target=../../$target; fi
  # Where releases/ is a link, ".." does not lead back to the root.
  if [[ -L ${workspace_path%/.pawl/*}/releases ]]; then target=$root_path/shared/$path; fi
  if is_plain_directory "$workspace_tree" "$path"; then set_aside_seed "$path"; fi
  is_vacant "./$path" || abort invalid shared-collision "$path"
  if [[ ! -e $root_path/shared/$path ]]; then make_shared_directory "$path"; fi
  if [[ $slashes ]]; then mkdir -p -- "$workspace_tree/${path%/*}" || fail upload; fi
  make_link "$target" "$workspace_tree/$path" || fail upload
  printf '%s\0' "$no_hash l./$path//$target" >>added || fail upload
}

# The build's own directory at a shared path starts the shared directory, or else is left out.
set_aside_seed() {
  local path=$1 seed=$workspace_tree/$1 below
  pattern_below below "$path"
  filter -E "^.{66}$below" meta/manifest >>meta/gone || fail upload
  if [[ -e $root_path/shared/$path ]]; then
    note left-out "$path"
  else
    inside "$seed" walk . -type l -printf '%p\0%l\0' >links || fail upload
    links_stay_inside <links || abort invalid seed-link "$path"
    make_shared_directory "$path" "$seed"
    note seeded "$path"
  fi
  remove_trees "$seed" || fail upload
}

# It is made where the site cannot reach it and then renamed, so that it is never there in part.
make_shared_directory() {
  local path=$root_path/shared/$1 seed=${2-} draft live=${workspace_path%/.pawl/*}/current/$1
  if [[ -L $live && ! -e $live ]]; then note shared-lost "$1"; fi
  draft=$(realpath -m -- "$root_path/shared/.pawl-${workspace_path##*/}") || fail write "$path"
  mkdir -p -- "$draft" "${path%/*}" || fail write "$path"
  if fill_shared_directory "$draft" "$seed" "shared/$1"; then rename "$draft" "$path" 2>/dev/null; fi
  if [[ -e $draft ]]; then remove_trees "$draft"; fi
  # Another job may have made it meanwhile.
  [[ -d $path ]] || fail write "$path"
  flush_directory "${path%/*}" || fail write "$path"
}

# The files are copies, since a site writes to them.
fill_shared_directory() {
  local draft=$1 seed=$2 shown=$3
  if [[ $seed ]]; then
    copy_tree "$seed" "$draft" || return
    chmod -R u+w "$draft" || return
  fi
  open_to_group "$draft" "$shown" && flush_disks "$draft"
}
