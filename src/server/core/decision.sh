# What the rules make of a request. commit.sh carries it out, and the reply reports it.
#
#   outcome, cause, detail   for the reply and the journal
#   admitted                 set unless the request was turned down, or has nothing to do
#   release, previous        the release that it is about, and the one that was live before
#   prepare_for              what the slow work before the lock depends on
#   kind, generation         a switch: its kind for the journal, and the counter afterwards
#   step                     a rollback's number within that generation
#   leave_link               a switch that only records what `current` is
#   recall                   a switch that also puts forgotten releases back into the journal
#   adopt                    "link" or "copy": how `release` first gets its name in releases/
#   project, stream          the root's binding afterwards
#   previews                 the root is to hold previews
#   freeze, approved         the freeze and the approval afterwards
#   begun                    set once the intent is written: an error then leaves the outcome unknown
declare -A decision=()

clear_decision() { decision=([outcome]='' [cause]='' [detail]='' [release]='' [previous]='' [prepare_for]=''); }

# decide KEY VALUE [KEY VALUE]…
decide() {
  while (($#)); do
    decision[$1]=$2
    shift 2
  done
}

decided() { [[ ${decision[$1]+set} ]]; }

# admit OUTCOME [KEY VALUE]…
admit() { decide admitted true outcome "$@"; }

# Turns the request down. Returns 1, so that a rule can end with it.
verdict() {
  local outcome=$1 cause=$2 detail=${3-}
  decide outcome "$outcome" cause "$cause" detail "$detail"
  unset 'decision[admitted]'
  return 1
}

outcome_is() {
  local outcome
  for outcome; do
    if [[ ${decision[outcome]} == "$outcome" ]]; then return 0; fi
  done
  return 1
}

# Ends the session with this reply. Never call it in a subshell.
abort() {
  local outcome=$1 cause=$2 detail=${3-}
  unlock
  remove_workspace
  send outcome "$outcome" cause "$cause" detail "$detail" fatal true
  end_reply
  exit 1
}

fail() {
  # An unfit tool is the likelier cause.
  await_probe
  if decided begun; then abort unknown "$@"; else abort failed "$@"; fi
}
