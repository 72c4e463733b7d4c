# shellcheck shell=bash
# Other users of the server may plant links, so root follows none that they could have made. What lies in a user's own
# directories is read and written by that user.

# become USER COMMAND…: the command keeps this session's stdin and stdout, so nothing may read them afterwards.
become() {
  local user=$1 home
  getent passwd "$user" | IFS=: read -r _ _ _ _ _ home _ || return
  runuser -u "$user" -- env -i HOME="$home" USER="$user" PATH="$PATH" LC_ALL=C "${@:2}"
}

# as_user USER FUNCTION ARGUMENT…: runs a function in the user's home. The user could take over that process, so it
# gets none of this session's descriptors.
as_user() {
  local user=$1 function=$2 program
  program="cd && umask 077 && $(declare -f "$function") && $function \"\$@\""
  { become "$user" timeout 60 bash --norc -c "$program" bash "${@:3}" </dev/null 2>&1 >&3 | cat >&2; } 3>&1 | cat
}

# follow_roots_links PATH: prints the path with no link in it. At a link that another user could have made, it prints
# that link and fails.
follow_roots_links() {
  local rest=$1 path='' name target hops=0
  while [[ $rest ]]; do
    name=${rest%%/*} rest=${rest#"$name"} rest=${rest#/}
    [[ $name && $name != . ]] || continue
    if [[ $name == .. ]]; then
      path=${path%/*}
    elif [[ ! -L $path/$name ]]; then
      path+=/$name
    elif only_root_can_change "$path" && ((++hops < 40)) && target=$(readlink -- "$path/$name"); then
      [[ $target != /* ]] || path=''
      rest=$target/$rest
    else
      printf %s "$path/$name"
      return 1
    fi
  done
  printf %s "$path"
}

only_root_can_change() {
  local path=$1
  while [[ $path ]]; do
    [[ $(find "$path" -maxdepth 0 -type d -uid 0 ! -perm /022 -print) ]] || return
    path=${path%/*}
  done
}

# Makes what is missing of a path, and enters it. A name may be swapped for a link at any time, so each step starts in
# a directory that the kernel has just named.
make_and_enter() {
  local plain name path='' names
  plain=$(follow_roots_links "$1") || die "$plain is a link that root did not make."
  IFS=/ read -r -a names <<<"${plain#/}"
  cd / || exit
  for name in "${names[@]}"; do
    path+=/$name
    [[ -e $name ]] || mkdir -- "$name" || exit
    cd -P -- "$path" || exit
    [[ $(env pwd -P) == "$path" ]] || die "$path has become a link."
  done
}

# A mount point counts as empty.
first_entry() { find "$1" -mindepth 1 -maxdepth 1 ! -name lost+found -printf %f -quit; }
