# shellcheck shell=bash
# The facts that replies carry. The client writes the sentences.

put_facts() {
  local release
  read_passport "$live"
  put outcome "$outcome" cause "$cause" detail "$detail" state "$state" root "$root" link "$link" live "$live" \
    generation "$counter" project "$project" stream "$stream" freeze "$freeze" approved "$approved" \
    release "$candidate" previous "$previous" passport "$passport" recorded_live "$recorded_live" restricted "$restricted"
  find_rollback_target
  [[ ! -d releases/$rollback_target ]] || put rollback_target "$rollback_target"
  for release in "${undone[@]}"; do put undone "$release"; done
  [[ $state == settled ]] || put_repair_facts
}

put_repair_facts() {
  local mode
  weigh_evidence
  put evidence "$evidence" recorded_generation "${recorded:+$recorded_generation}"
  [[ $link == none ]] || put link_text "$(readlink current)"
  [[ -z $intent_op ]] || put intent "$(find_record "$intent_op" intent)"
  if [[ $state == uninitialised ]]; then
    evidence_suffices || put needs_generation true
    ! ever_published || put published true
  else
    for mode in finish restore keep; do
      ! mode_applies $mode || put choice $mode
    done
  fi
}

# What the HTTP check compares with: the live release's marker and front page, and the front page before it.
put_check_facts() {
  local body=''
  has page && [[ $live ]] || return 0
  if [[ ${past[0]-} ]]; then
    read_marker "${past[0]}"
    put_page_hash previous_page "${past[0]}"
  fi
  read_marker "$live"
  put_page_hash page "$live"
  [[ $marker ]] || return 0
  marker_body "$live" "$marker"
  put marker "${marker##*/}" marker_body "$body"
}

put_page_hash() {
  local path=releases/$2/$web_root/${in[page]}
  [[ ! -f $path ]] || put "$1" "$(sha256sum <"$path" | head -c 64)"
}

put_front_page() {
  local page
  [[ $live ]] || return 0
  read_marker "$live"
  for page in index.html index.htm index.php; do
    [[ ! -e releases/$live/$web_root/$page ]] || put front_page $page
  done
}

# For a dry run: what is live now, and what would be.
put_manifests() {
  [[ -z $live ]] || put_output before manifest_of "$live"
  [[ -z $candidate || ! -d releases/$candidate ]] || put_output after manifest_of "$candidate"
}
