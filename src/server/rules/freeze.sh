# freeze, unfreeze and approve. They work on a root that is not settled, too.

admit_freeze() {
  require_initialised || return
  require_binding || return
  case ${request[command]} in
    freeze) admit 'done' freeze "${request[reason]}" approved '' ;;
    unfreeze) admit 'done' freeze '' approved '' ;;
    approve)
      ((request[pipeline] > state[counter])) || verdict refused stale-approval || return
      admit 'done' freeze "${state[freeze]}" approved "${request[pipeline]}"
      ;;
  esac
}
