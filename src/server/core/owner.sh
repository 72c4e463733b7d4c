# The superuser works as the root's owner. It would otherwise run that user's hooks with its own rights, follow that
# user's links, and leave files that the user cannot replace.

# Starts the script anew as that user, with all that it has read so far. It returns only if the root is the superuser's.
become_owner() {
  local path ids script
  for path in "$root_path" "$root_path/.pawl"; do
    if [[ ! -e $path || -O $path ]]; then continue; fi
    await_probe
    has_tool setpriv || fail missing-tool setpriv
    ids=$(stat -c '%u %U %g' -- "$path") || fail root "$path"
    hand_over_state "${ids%% *}"
    # The names of the script's own variables are in lower case.
    # shellcheck disable=SC2046
    script=$(declare -p $(compgen -v -X '[!a-z]*') PATH ${SSH_CONNECTION+SSH_CONNECTION}; declare -f) || fail root "$path"
    cd / || fail root /
    # shellcheck disable=SC2016,SC2086 # for the new shell; three words
    become_user $ids "$BASH" --norc -O extglob -c 'IFS= read -r -d "" -u 3 script; exec 3<&-; eval "$script"; resume_as_owner' \
      3< <(printf %s "$script")
  done
}

# If the superuser initialised the root, the owner could not write its state. chown follows no link, but would take a
# hard link to any file, unless the kernel forbids those.
hand_over_state() {
  local owner=$1 protected
  read_line protected /proc/sys/fs/protected_hardlinks
  if [[ $protected == 1 && -O $root_path/.pawl ]] && cd -- "$root_path"; then
    chown -h -R -P --from=0 "$owner" -- .pawl previews
    chown -h --from=0 "$owner" -- journal.jsonl max-generation deploy.lock releases
  fi 2>/dev/null
}

resume_as_owner() {
  export HOME=~ PATH USER LOGNAME
  local prompt='\u'
  USER=${prompt@P} LOGNAME=${prompt@P}
  set_up_shell
  answer_requests
}
