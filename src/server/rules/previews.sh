# shellcheck shell=bash
# Which requests fit which kind of root, who may remove a preview, and how one is settled with no operator.

# Comes before all other rules. What it turns down is not journalled.
require_fitting_root() {
  local command=${request[command]}
  if is_preview; then
    require_binding || return
    [[ $command != init ]] || verdict refused holds-previews || return
    has_root || [[ $command != @(rollback|recover|reset|freeze|unfreeze|approve|checked) ]] || verdict refused no-preview
  elif has preview; then
    ! holds_site || verdict refused holds-site || return
    [[ $command == doctor ]] || verdict blocked uninitialised
  elif holds_previews; then
    [[ $command == @(init|recover|resolve|look|status|history|doctor) ]] || verdict refused holds-previews
  else
    has_root || [[ $command == @(init|doctor) ]] || verdict blocked uninitialised
  fi
}

holds_site() {
  ! holds_previews || return
  [[ ${state[project]} || ${state[link]} != none ]] || ever_published
}

require_same_kind() {
  if has previews; then
    ! has adopt || verdict refused holds-site || return
    ! holds_site || verdict refused holds-site
  else
    ! holds_previews || verdict refused holds-previews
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
admit_tending() {
  local mode known
  for mode in finish keep restore; do
    ! mode_applies $mode || break
  done
  choose_mode "$mode"
  admit_recover || return
  weigh_evidence known
  decide generation "$known" basis ''
}
