# Which requests fit which kind of root, who may remove a preview, and how one is settled with no operator.

# Comes before all other rules. What it turns down is not journalled.
require_fitting_root() {
  local command=${request[command]}
  if is_preview; then
    require_binding || return
    if [[ $command == init ]]; then
      verdict refused holds-previews
    elif ! has_root && [[ $command == @(rollback|recover|reset|freeze|unfreeze|approve|checked) ]]; then
      verdict refused no-preview
    fi
  elif has preview && holds_site; then
    verdict refused holds-site
  elif has preview; then
    [[ $command == doctor ]] || verdict blocked uninitialised
  elif holds_previews; then
    [[ $command == @(init|recover|resolve|look|status|history|doctor) ]] || verdict refused holds-previews
  elif ! has_root; then
    [[ $command == @(init|doctor) ]] || verdict blocked uninitialised
  fi
}

holds_site() {
  if holds_previews; then return 1; fi
  [[ ${state[project]} || ${state[link]} != none ]] || ever_published
}

require_same_kind() {
  if has previews; then
    if has adopt || holds_site; then verdict refused holds-site; fi
  elif holds_previews; then
    verdict refused holds-previews
  fi
}

# Any number may remove a preview. It is a switch to no release.
admit_removal() {
  local remover=${request[pipeline]-0}
  require_settled || return
  admit 'done' kind remove generation $((remover > state[counter] ? remover : state[counter]))
}

# A publish may have renewed the lease since it was first read.
admit_expiry() {
  has_expired lease || verdict 'done' unchanged || return
  admit_removal
}

# What was begun is finished, and what someone else did is kept.
admit_preview_recovery() {
  local mode known
  for mode in finish keep restore; do
    if mode_applies $mode; then break; fi
  done
  choose_mode "$mode"
  admit_recover || return
  weigh_evidence known
  decide generation "$known" prepare_for ''
}
