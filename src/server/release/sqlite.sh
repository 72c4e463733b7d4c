# SQLite makes its journal beside the database, so a shared database is of no use without a directory to write to.

# find_stuck_databases ARRAY: the live release's shared paths that are such a database.
find_stuck_databases() {
  local -n stuck=$1
  local paths path file
  read_shared paths "${state[live]}"
  for path in "${paths[@]}"; do
    # SQLite follows links. The answer is only for a warning, so a tool that fails gives none.
    if is_sqlite_file "$root_path/shared/$path" && file=$(realpath -m -- "$root_path/shared/$path"); then
      if is_closed_to_site "${file%/*}"; then stuck+=("$path"); fi
    fi
  done
}

is_sqlite_file() {
  local file=$1 header=''
  if [[ -f $file && -s $file && -r $file ]]; then
    IFS= read -r -d '' -n 16 header <"$file"
    [[ $header == 'SQLite format 3' ]]
  else
    [[ -f $file && ${file,,} == *.@(sqlite|sqlite3|db|db3) ]]
  fi
}

# The site runs in the root's group.
is_closed_to_site() {
  local directory=$1 group closed
  group=$(stat -c %g -- "$root_path") || return
  closed=$(walk "$directory" -maxdepth 0 ! -perm -003 ! \( -gid "$group" -perm -030 \) -printf .) || return
  [[ $closed ]]
}

warn_of_stuck_databases() {
  local databases=() path
  find_stuck_databases databases
  for path in "${databases[@]}"; do note sqlite "$path"; done
}
