# shellcheck shell=bash
# The operations that change the server. Each can be cut short and run again.

# The password * matches nothing. Unlike useradd's own !, it does not make sshd take the account for locked.
make_user() { useradd --create-home --user-group --shell "$BASH" --password '*' -- "$1"; }

join_group() { usermod --append --groups "$2" -- "$1"; }

# Root gives away only an empty directory of its own.
make_root() {
  local user=$1 root=$2 entry
  make_and_enter "$root"
  entry=$(first_entry .) || exit
  [[ -O . && -z $entry ]] || die "$root is no longer an empty directory of root's."
  chmod 755 . && chown -- "$user:$(id -g -- "$user")" .
}

open_home() { as_user "$1" let_others_pass; }

let_others_pass() { chmod o+x .; }

make_root_in_home() { as_user "$1" make_directory "$2"; }

make_directory() { umask 022 && mkdir -p -- "$1"; }

give_root_to_group() { as_user "$1" set_group "$2" "$3"; }

# A web server that could write to the root could add a hook.
set_group() { chmod g-w -- "$1" && chgrp -- "$2" "$1"; }

shut_out_group() { as_user "$1" deny_group "$2" "$3"; }

# A member still gets in if another of its groups is the root's.
deny_group() { setfacl --modify "group:$2:---" -- "$1"; }

# install_file PATH MODE TEXT [GROUP]: by a rename, so that a publish that is under way keeps the script that it has opened.
install_file() {
  local path=$1 mode=$2 text=$3 group=${4:-0} name=${1##*/} draft=.${1##*/}.new
  make_and_enter "${path%/*}"
  only_root_can_change "$PWD" || die "Users other than root can change $PWD or a directory above it."
  (umask 077 && printf %s "$text" >"$draft") && chgrp -- "$group" "$draft" && chmod "$mode" "$draft" || return
  sync -d "$draft" && mv -fT -- "$draft" "$name"
}

add_key() { as_user "$1" append_line "$2"; }

append_line() {
  local line=$1 file=.ssh/authorized_keys
  mkdir -p .ssh || return
  [[ ! -s $file || -z $(tail -c 1 $file) ]] || line=$'\n'$line
  printf '%s\n' "$line" >>$file
}

remove_keys() { as_user "$1" remove_lines "$2"; }

remove_lines() {
  local ending=$1 file
  file=$(realpath .ssh/authorized_keys) || return
  sed -i "/ $ending\$/d" "$file"
}

# Runs pawl's own script as the user, for the rest of the session.
serve() { become "$1" bash --norc -c "$2"; }
