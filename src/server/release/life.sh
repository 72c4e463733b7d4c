# shellcheck shell=bash
# Whether a release has been live, kept beside the journal so that it survives the journal's loss.
# A release's `life` file says staged, live or undone, and its time is that of the last change.
# It is written in place, so that a full disk does not hinder it.

read_life() {
  local variable=$1 release=$2
  read_line "$variable" ".pawl/meta/$release.meta/life"
}

is_known_as_staged() {
  local release=$1 life
  read_life life "$release"
  [[ $life == staged ]] && ! is_in_journal "$release"
}

was_ever_live() {
  local release=$1 life
  read_life life "$release"
  if [[ $life ]]; then [[ $life != staged ]]; else is_in_journal "$release"; fi
}

# record_lives ARRAY KIND OUTGOING INCOMING: gives the files that it wrote. Another user's release has only the journal.
record_lives() {
  local -n written=$1
  local kind=$2 outgoing=$3 incoming=$4
  if [[ $kind == rollback* && $outgoing != "$incoming" ]] && write_life "$outgoing" undone; then
    written+=(".pawl/meta/$outgoing.meta/life")
  fi
  if write_life "$incoming" live; then written+=(".pawl/meta/$incoming.meta/life"); fi
}

write_life() {
  local release=$1 life=$2
  has_passport "$release" && printf '%s\n' "$life" 2>/dev/null 1<>".pawl/meta/$release.meta/life"
}

# The releases that the journal does not list, and that have or may have been live. Latest first.
list_forgotten() {
  local array=$1 path release
  mapfile "$array" </dev/null
  for path in releases/*; do
    release=${path#*/}
    has_passport "$release" || continue
    ! is_in_journal "$release" || continue
    ! is_known_as_staged "$release" || continue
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
  local releases release life path
  list_forgotten releases
  for release in "${releases[@]}"; do
    read_life life "$release"
    # A journal that is there knows better than a guess.
    [[ $life || -z ${journal[known]} ]] || continue
    add_to_past "$release" "$life"
  done
  [[ -z ${journal[known]} ]] || return 0
  for path in releases/adopted-*; do
    ! is_name "${path#*/}" || add_to_past "${path#*/}" live
  done
}

# insert_in_order ARRAY ITEM COMES_BEFORE
insert_in_order() {
  local -n items=$1
  local item=$2 comes_before=$3 index=0
  while ((index < ${#items[@]})) && "$comes_before" "${items[index]}" "$item"; do ((++index)); done
  items=("${items[@]:0:index}" "$item" "${items[@]:index}")
}
