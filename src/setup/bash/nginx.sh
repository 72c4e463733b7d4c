# shellcheck shell=bash
# Changes setup's own file in nginx's settings, and takes the change back if another site would suffer.
# It all happens here, in one operation, so that a client that is stopped leaves no change half tried.

# install_block FILE TEXT BACKUP TRIAL_TEXT QUESTION…
# The trial is nginx.conf with the draft included, so nginx never finds a file in place that it would not start with.
# The backup is there for as long as the change is unproved. An empty one stands for no file.
install_block() {
  local file=$1 text=$2 backup=$3 trial_text=$4 questions=("${@:5}") trial=/etc/nginx/.pawl-trial before problem
  await_turn
  install_file "$backup.draft" 644 "$text" && install_file $trial 600 "$trial_text" || return
  problem=$(quietly nginx -t -q -c $trial 2>&1)
  rm -f -- "$backup.draft" $trial
  if [[ $problem ]]; then
    fact rejected printf %s "$problem"
    return
  fi
  before=$(ask_all "${questions[@]}")
  install_file "$backup" 644 "$(cat -- "$file" 2>/dev/null)" && install_file "$file" 644 "$text" || return
  if ! problem=$(load_nginx 2>&1); then
    restore "$file" "$backup" && fact rejected printf %s "$problem"
  elif ! problem=$(await_same_answers "$before" "${questions[@]}"); then
    restore "$file" "$backup" && fact changed printf %s "$problem"
  else
    rm -f -- "$backup"
  fi
}

put_back() {
  await_turn
  restore "$@"
}

restore() {
  local file=$1 backup=$2
  if [[ -s $backup ]]; then
    install_file "$file" 644 "$(<"$backup")"$'\n' || return
  else
    rm -f -- "$file" || return
  fi
  if [[ $(list_workers "$(nginx_master)") ]]; then load_nginx || return; fi
  rm -f -- "$backup"
}

start_nginx() {
  await_turn
  load_nginx
}

# A reload only sends a signal, and succeeds even if nginx then keeps its old settings. Its old workers show that.
load_nginx() {
  local master old tries
  master=$(nginx_master)
  if ! old=$(list_workers "$master" | grep .); then
    control start nginx
    return
  fi
  control reload nginx || return
  for ((tries = 0; tries < 150; tries++)); do
    if ! grep -qxF "$old" <<<"$(list_workers "$master")"; then return 0; fi
    sleep 0.1
  done
  echo 'nginx went on with its old settings.' >&2
  tail -n 20 /var/log/nginx/error.log 2>/dev/null | grep -F '[emerg]' | tail -n 2 >&2
  return 1
}

nginx_master() {
  local file
  file=$(sed -n 's/^\s*pid\s\+\([^;]*\);.*/\1/p' /etc/nginx/nginx.conf)
  cat -- "${file:-/run/nginx.pid}"
} 2>/dev/null

# The processes that take new connections.
list_workers() {
  local master=$1 worker title
  grep -lx "PPid:"$'\t'"$master" /proc/[0-9]*/status | cut -d / -f 3 | while read -r worker; do
    read -r -d '' title <"/proc/$worker/cmdline" || continue
    if [[ $title == 'nginx: worker process' ]]; then echo "$worker"; fi
  done
  return 0
} 2>/dev/null

# Prints the lines of before and after that differ. A busy site may stumble once, so it gets three tries.
await_same_answers() {
  local before=$1 questions=("${@:2}") tries differences
  for tries in 1 2 3; do
    differences=$(ask_all "${questions[@]}" | compare_answers "$before")
    if [[ -z $differences ]]; then return 0; fi
    sleep 1
  done
  echo "$differences"
  return 1
}

# An answer must stay if it worked. One that did not must not become a pawl site's.
compare_answers() {
  local before=$1 old new
  while IFS= read -r old <&3 && IFS= read -r new; do
    if [[ $old != "$new" && ($old == *' HTTP/1.'[01]' '[1-4]* || $new == *' Pawl-Block:'*) ]]; then
      printf '%s\n%s\n' "$old" "$new"
    fi
  done 3<<<"$before"
}

# A line for each question, in a fixed order: the question, and what tells one site's answer from another's.
ask_all() {
  if (($# == 0)); then return; fi
  printf '%s\n' "$@" | xargs -P 16 -L 1 bash -c "$(declare -f ask); ask \"\$@\"" ask | sort
}

ask() {
  local scheme=$1 address=$2 port=$3 name=$4 answer
  # shellcheck disable=SC2016 # for the inner shell
  local send=(bash -c 'exec 3<>"/dev/tcp/$0/$1" && cat >&3 && cat <&3' "${address//[][]/}" "$port")
  if [[ $scheme == https ]]; then send=(openssl s_client -ign_eof -connect "$address:$port" -servername "$name"); fi
  answer=$(printf 'HEAD / HTTP/1.1\r\nHost: %s\r\nUser-Agent: pawl-setup\r\nConnection: close\r\n\r\n' "$name" |
    timeout 10 "${send[@]}" 2>/dev/null | grep -a -o -E '^(subject=[ -~]{0,200}|HTTP/1\.[01] [0-9]{3}|Pawl-Block:)' | tr '\n' ' ')
  echo "$* : $answer"
}
