# Sets modes in a tree that the site can write to. chmod follows links, and whoever can write to a directory can put a
# link in the place of what is in it. So the directories are first closed to others, from the top down.

# Gives a directory, and what this user has in it, the root's group and lets that write. The path is without links.
open_to_group() (
  local directory=$1 shown=$2 status=0
  enter_exactly "$directory" || exit
  # What is open to everyone needs no help.
  take_directories -perm -002 || exit
  list_mine -true | xargs -0r chgrp -h --reference="$root_path" 2>/dev/null || status=$?
  # That is how xargs says that chgrp refused: this user is not in the group.
  if ((status == 123)); then
    note group "$shown"
  elif ((status != 0)); then
    exit $status
  fi
  list_mine -type f | xargs -0r chmod g+rw || exit
  # From the bottom up.
  list_mine -type d | sorted -r | xargs -0r chmod g+rwxs
)

# A file with a second name may be outside the directory too.
list_mine() {
  walk . -type d \( ! -uid "$EUID" -o -perm -002 \) -prune -o -uid "$EUID" \( -type d -o -type f -links 1 \) "$@" -print0
}

# Lets this user empty the directories that it owns. Files keep their modes: other releases may share them.
open_to_owner() (
  local tree=$1 any_closed
  if [[ ! -d $tree || -L $tree ]]; then exit 0; fi
  any_closed=$(allow_status_1 walk "$tree" -type d -uid "$EUID" ! -perm -700 -printf . -quit 2>/dev/null) || exit
  if [[ $any_closed && -O $tree ]]; then
    chmod u+rwx "$tree" && cd -- "$tree" && take_directories -false
  fi
)

# take_directories TEST…: makes this user's directories its alone to write to, one level in each round.
# It leaves out those that the test picks, and those of other users, with all that is in them.
take_directories() {
  local directories last_round=''
  while :; do
    walk_changing . -type d \( ! -uid "$EUID" -o "$@" \) -prune -o -type d \( ! -perm -700 -o -perm /022 \) -print0 -prune |
      mapfile -d '' directories || return
    if ((${#directories[@]} == 0)); then return 0; fi
    if [[ ${directories[*]} == "$last_round" ]]; then return 1; fi
    last_round=${directories[*]}
    printf '%s\0' "${directories[@]}" | xargs -0r chmod u+rwx,go-w || return
  done
}

# Fails if a link has led elsewhere.
enter_exactly() {
  local directory=$1 reached
  cd -- "$directory" || return
  reached=$(realpath -m -- .) || return
  [[ $reached == "$directory" ]]
}
