# ROOT/earlier/1 to 4: links to the other releases that were live, latest first. The web server looks there for a chunk
# that a tab of an earlier release asks for. Nothing here may stop a switch, so no failure does more than warn.

# The order in which they are replaced: a release gets its new link before it loses the old one.
readonly earlier_slots=(4 3 2 1)
# Where new links are made. From there they lead nowhere, which keeps uutils' mv from walking the releases.
readonly earlier_drafts=.pawl/meta

# Under the lock, before `current` moves to the incoming release.
link_earlier() {
  local incoming=$1 wanted=()
  choose_earlier wanted "$incoming"
  if place_earlier_links "${wanted[@]}"; then
    remove_earlier_links "${earlier_slots[@]:0:${#earlier_slots[@]}-${#wanted[@]}}"
  else
    note earlier "$root_path/earlier"
    rm -f -- "${earlier_slots[@]/#/$earlier_drafts/}"
    remove_unwanted_links "${wanted[@]}"
  fi
} 2>/dev/null

# choose_earlier ARRAY INCOMING
choose_earlier() {
  local -n chosen=$1
  local incoming=$2 release marker served=''
  for release in "$incoming" "${journal[live]}" "${journal_past[@]}"; do
    # The web server looks in the same directory of each. An adopted release does not say which, so the latest other does.
    read_marker marker "$release"
    served=${served:-${marker%/*}}
    if [[ $marker && ${marker%/*} != "$served" ]] || is_withdrawn "$release"; then continue; fi
    if [[ $release && -d releases/$release ]] && ! leads_to_any "releases/$release" "$incoming" "${chosen[@]}"; then
      chosen+=("$release")
    fi
    if ((${#chosen[@]} == ${#earlier_slots[@]})); then break; fi
  done
}

# leads_to_any PATH RELEASE…
leads_to_any() {
  local path=$1 release
  for release in "${@:2}"; do
    if [[ $path -ef releases/$release ]]; then return 0; fi
  done
  return 1
}

# place_earlier_links RELEASE…: each link that is wrong is made anew, and one mv puts them all in place.
place_earlier_links() {
  local wanted=('' "$@") slot drafts=()
  if (($# == 0)); then return 0; fi
  if [[ -L earlier ]]; then return 1; fi
  ensure_directories earlier || return
  for slot in "${earlier_slots[@]}"; do
    if ((slot > $#)) || [[ earlier/$slot -ef releases/${wanted[slot]} ]]; then continue; fi
    # Only a link can be pawl's.
    if [[ -e earlier/$slot && ! -L earlier/$slot ]]; then return 1; fi
    make_link "../releases/${wanted[slot]}" "$earlier_drafts/$slot" || return
    drafts+=("$earlier_drafts/$slot")
  done
  if ((${#drafts[@]})); then move_into earlier "${drafts[@]}"; fi
}

# remove_unwanted_links RELEASE…: links that could not be replaced may stay, if they lead to one of these.
remove_unwanted_links() {
  local slot unwanted=()
  for slot in "${earlier_slots[@]}"; do
    if ! leads_to_any "earlier/$slot" "$@"; then unwanted+=("$slot"); fi
  done
  remove_earlier_links "${unwanted[@]}"
}

# remove_earlier_links SLOT…
remove_earlier_links() {
  local slot links=()
  for slot; do
    if [[ -L earlier/$slot && ! -L earlier ]]; then links+=("earlier/$slot"); fi
  done
  if ((${#links[@]})) && ! rm -f -- "${links[@]}"; then
    note earlier "$root_path/earlier"
    # They may lead to what must not be served, so a directory that this user cannot change is moved aside.
    if [[ ! -w earlier ]]; then rename earlier "earlier.$RANDOM$RANDOM"; fi
  fi
}
