# shellcheck shell=bash
# Links from the tree in the workspace to ROOT/shared, and the shared directories that pawl makes.

# A missing shared path is made as a directory, unless it looks like a file.
require_shared_files() {
  local path
  for path in "${request_shared[@]}"; do
    [[ -e $root_path/shared/$path || ${path##*/} != *.* ]] || abort invalid shared-missing "$path"
  done
}

link_shared() {
  local path=${1%/} slashes target
  slashes=${path//[^\/]/}
  target=../../${slashes//\//../}shared/$path
  ! is_preview || target=../../$target
  # Where releases/ is a link, ".." does not lead back to the root.
  [[ ! -L releases ]] || target=$root_path/shared/$path
  if is_plain_directory "$workspace_tree" "$path"; then set_aside_seed "$path"; fi
  is_vacant "./$path" || abort invalid shared-collision "$path"
  [[ -e $root_path/shared/$path ]] || make_shared_directory "$path"
  [[ -z $slashes ]] || make_directories "$workspace_tree/${path%/*}" || fail upload
  make_link "$target" "$workspace_tree/$path" || fail upload
  printf '%s\0' "$no_hash l./$path//$target" >>"$workspace_path/added" || fail upload
}

# The build's own directory at a shared path starts the shared directory, or else is left out.
set_aside_seed() {
  local path=$1 seed=$workspace_tree/$1 below
  pattern_below below "$path"
  filter -E "^.{66}$below" "$workspace_path/meta/manifest" >>"$workspace_path/meta/gone" || fail upload
  if [[ -e $root_path/shared/$path ]]; then
    note left-out "$path"
  else
    inside "$seed" walk . -type l -printf '%p\0%l\0' >"$workspace_path/links" || fail upload
    links_stay_inside <"$workspace_path/links" || abort invalid seed-link "$path"
    make_shared_directory "$path" "$seed"
    note seeded "$path"
  fi
  remove_trees "$seed" || fail upload
}

# It is made beside its place and renamed, so that it is never there in part. Its files are copies: a site writes to them.
make_shared_directory() {
  local path=$root_path/shared/$1 seed=${2-} draft
  draft=${path%/*}/.pawl-${workspace_path##*/}
  make_owners_directory "$draft" || fail write "$path"
  if copy_seed "$seed" "$draft" && open_to_group "$draft" "shared/$1" && flush_disks "$draft"; then
    rename "$draft" "$path" 2>/dev/null
  fi
  [[ ! -e $draft ]] || remove_trees "$draft"
  # Another job may have made it meanwhile.
  [[ -d $path ]] || fail write "$path"
  flush_directory "${path%/*}" || fail write "$path"
}

copy_seed() {
  local seed=$1 draft=$2
  [[ $seed ]] || return 0
  inside "$seed" walk . -type d -print0 | inside "$draft" make_listed_directories || return
  inside "$seed" walk . ! -type d -print0 | inside "$seed" copy_listed "$draft" || return
  inside "$seed" walk . -type f -perm -100 -print0 | inside "$draft" set_mode_listed 755
}
