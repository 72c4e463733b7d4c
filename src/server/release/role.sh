# Whether a release has been live, kept beside the journal so that it survives the journal's loss.
# The role is the first line of the file `life`, whose time is that of the last change:
#
#   staged   it waits for a publish       live     it is or was live
#   tried    a publish did not get it live   undone   it was rolled back

read_role() {
  local variable=$1 release=$2
  read_line "$variable" ".pawl/meta/$release.meta/life"
}

# In place, so that a full disk does not hinder it.
write_role() {
  local release=$1 role=$2
  has_passport "$release" && printf '%s\n' "$role" 2>/dev/null 1<>".pawl/meta/$release.meta/life"
}

# A release without the file may be neither of these.
was_never_live() {
  local release=$1 role
  read_role role "$release"
  [[ $role == @(staged|tried) ]] && ! is_in_journal "$release"
}

was_ever_live() {
  local release=$1 role
  read_role role "$release"
  if [[ $role ]]; then [[ $role == @(live|undone) ]]; else is_in_journal "$release"; fi
}

# write_roles ARRAY KIND OUTGOING INCOMING: for a switch. Gives the files that it could write.
write_roles() {
  local -n written=$1
  local kind=$2 outgoing=$3 incoming=$4
  if [[ $kind == rollback* && $outgoing != "$incoming" ]] && write_role "$outgoing" undone; then
    written+=(".pawl/meta/$outgoing.meta/life")
  fi
  if write_role "$incoming" live; then written+=(".pawl/meta/$incoming.meta/life"); fi
}

# The releases that the journal does not list, and that have or may have been live. Latest first.
list_forgotten() {
  local array=$1 path release
  mapfile "$array" </dev/null
  for path in releases/*; do
    release=${path#*/}
    if ! has_passport "$release" || is_in_journal "$release" || was_never_live "$release"; then continue; fi
    if was_ever_live "$release" || ! could_be_accepted "$release"; then
      insert_in_order "$array" "$release" was_live_later
    fi
  done
}

was_live_later() {
  local first=.pawl/meta/$1.meta/life second=.pawl/meta/$2.meta/life
  if [[ -e $first || -e $second ]]; then [[ $first -nt $second ]]; else is_newer_upload "$1" "$2"; fi
}

# Gives a journal that was lost, or restored from an older copy, its earlier releases back.
recall_releases() {
  local releases release role path
  list_forgotten releases
  for release in "${releases[@]}"; do
    read_role role "$release"
    # A journal that is there knows better than a guess.
    if [[ $role || -z ${journal[known]} ]]; then add_to_past "$release" "$role"; fi
  done
  if [[ ${journal[known]} ]]; then return; fi
  for path in releases/adopted-*; do
    if is_name "${path#*/}"; then add_to_past "${path#*/}" live; fi
  done
}

# insert_in_order ARRAY ITEM COMES_BEFORE
insert_in_order() {
  local -n items=$1
  local item=$2 comes_before=$3 index=0
  while ((index < ${#items[@]})) && "$comes_before" "${items[index]}" "$item"; do ((++index)); done
  items=("${items[@]:0:index}" "$item" "${items[@]:index}")
}
