#!/usr/bin/env bash
# pawl's server script. The build replaces each `source` line with the file that it names.
# It checks every status itself, because `set -e` lapses inside conditions. For the same reason no result comes from a
# process substitution: with lastpipe, `producer | mapfile` fills an array and keeps the producer's status.
set_up_shell() {
  set -u -o pipefail
  shopt -s nullglob extglob lastpipe
  umask 022
  export LC_ALL=C TZ=UTC0
  unset CDPATH TAR_OPTIONS GZIP POSIXLY_CORRECT
  # A handler, unlike an ignored signal, is not passed on to hooks.
  trap : HUP PIPE
  trap remove_workspace EXIT
}
set_up_shell

source ./tools.sh
source ./core/wire.sh
source ./core/request.sh
source ./core/decision.sh
source ./core/session.sh
source ./core/owner.sh
source ./core/probe.sh
source ./core/root.sh
source ./core/mounts.sh
source ./core/files.sh
source ./core/workspace.sh
source ./core/journal.sh
source ./core/state.sh
source ./core/barred.sh
source ./core/lock.sh
source ./core/locked.sh
source ./core/commit.sh
source ./core/migrate.sh
source ./core/facts.sh
source ./rules/publish.sh
source ./rules/rollback.sh
source ./rules/targets.sh
source ./rules/init.sh
source ./rules/repair.sh
source ./rules/freeze.sh
source ./rules/retention.sh
source ./rules/previews.sh
source ./upload/clock.sh
source ./upload/base.sh
source ./upload/plan.sh
source ./upload/reuse.sh
source ./upload/receive.sh
source ./upload/vet.sh
source ./upload/layout.sh
source ./upload/shared.sh
source ./upload/writable.sh
source ./upload/install.sh
source ./release/meta.sh
source ./release/use.sh
source ./release/role.sh
source ./release/records.sh
source ./release/listing.sh
source ./release/inspect.sh
source ./release/modes.sh
source ./release/links.sh
source ./release/sqlite.sh
source ./release/earlier.sh
source ./release/withdraw.sh
source ./release/adopt.sh
source ./release/unshare.sh
source ./release/own.sh
source ./release/hooks.sh
source ./upkeep/upkeep.sh
source ./upkeep/retire.sh
source ./upkeep/delete.sh
source ./upkeep/rescue.sh
source ./upkeep/room.sh
source ./previews/enter.sh
source ./previews/recover.sh
source ./previews/lease.sh
source ./previews/clear.sh
source ./previews/list.sh
source ./requests/survey.sh
source ./requests/publish.sh
source ./requests/rollback.sh
source ./requests/remove.sh
source ./requests/times.sh
source ./requests/init.sh
source ./requests/repair.sh
source ./requests/freeze.sh
source ./requests/resolve.sh
source ./requests/checked.sh
source ./requests/holds.sh
source ./requests/status.sh
source ./requests/history.sh
source ./requests/verify.sh
source ./requests/doctor.sh

serve_request() {
  local command=${request[command]}
  if [[ $command != survey ]] || has op; then load_rest; fi
  clear_decision
  enter_root
  enter_requested_preview
  if may_write || has not_before; then set_aside_superusers_files; fi
  # An upload follows its survey, and is judged under the lock.
  if ! has upload || ! has_base; then observe; fi
  if has preview && ! holds_previews; then load_rest; fi
  require_fitting_root || return
  case $command in
    survey) serve_survey ;;
    stage) serve_stage ;;
    publish) serve_publish ;;
    rollback) serve_rollback ;;
    remove) serve_remove ;;
    init) serve_init ;;
    recover) serve_recover ;;
    reset) serve_reset ;;
    freeze | unfreeze | approve) serve_freeze ;;
    resolve) serve_resolve ;;
    checked) serve_checked ;;
    holds) serve_holds ;;
    propose) serve_propose ;;
    times) serve_times ;;
    look) admit 'done' ;;
    status) serve_status ;;
    history) serve_history ;;
    verify) serve_verify ;;
    doctor) serve_doctor ;;
    *) fail protocol "$command" ;;
  esac
}

# The client needs a round trip for its next step, so what follows a reply costs it no time.
follow_reply() {
  await_probe
  if [[ ${request[command]} == survey ]]; then
    inspect_base
    load_rest
    if outcome_is 'done'; then measure_room; fi
  else
    end_turn
    if may_write && ! is_held; then stop_using_releases; fi
    keep_up
  fi
}

answer_requests() {
  while read_request; do
    serve_request
    send_facts
    end_reply
    follow_reply
  done
  wait
}

main() {
  greet "$@"
  answer_requests
}

main "$@"
