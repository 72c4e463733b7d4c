# Reads the root and names its state. What is read without the lock is only a hint.
#
#   name              uninitialised, foreign, interrupted or settled
#   counter           the generation, as max-generation has it
#   link, live        none, release (and its name), elsewhere, dangling or directory
#   project, stream   the binding, as JSON strings
#   freeze, approved  the freeze's reason as a JSON string, and the approved pipeline id
declare -A state=()

observe() {
  forget_journal
  if has_root; then read_journal; fi
  observe_files
}

# All but the journal, which its writer already knows.
observe_files() {
  state=([counter]='' [link]=none [live]='' [project]='' [stream]='' [freeze]='' [approved]='')
  if has_root; then
    read_number 'state[counter]' max-generation
    read_binding
    read_freeze
    read_link
  fi
  if is_preview; then complete_preview_state; fi
  name_state
}

# For a preview, whose stream is not stored, and whose counter may not be yet.
assume_state() {
  local stream=$1 counter=$2
  state+=([stream]=$stream [counter]=${state[counter]:-$counter})
}

name_state() {
  if [[ -z ${state[counter]} || -z ${state[project]} ]]; then
    state[name]=uninitialised
  elif ! link_is_explained || ! counter_is_explained; then
    state[name]=foreign
  elif has_intent; then
    state[name]=interrupted
  else
    state[name]=settled
  fi
}

state_is() { [[ ${state[name]} == "$1" ]]; }

read_binding() {
  local project stream
  if [[ -f $root_path/.pawl/binding ]] && { read -r project && read -r stream; } <"$root_path/.pawl/binding"; then
    state+=([project]=$project [stream]=$stream)
  fi
}

# The freeze holds its own approval, so that both change in one write.
read_freeze() {
  local reason='' approved=''
  if [[ -e .pawl/freeze ]]; then
    { read -r reason && read -r approved; } <.pawl/freeze
    state+=([freeze]=${reason:-'""'} [approved]=$approved)
  else
    read_number 'state[approved]' .pawl/approved
  fi
}

read_link() {
  local path
  if [[ ! -L current ]]; then
    if [[ -e current ]]; then state[link]=directory; fi
    return
  fi
  state[link]=dangling
  if [[ ! -d current ]]; then return; fi
  state[link]=elsewhere
  for path in "releases/${journal[live]}" "releases/${journal[intent_release]}" releases/*; do
    if [[ current -ef $path ]] && is_name "${path#*/}"; then
      state+=([link]=release [live]=${path#*/})
      return
    fi
  done
}

link_is() {
  local release=$1
  if [[ $release ]]; then [[ ${state[live]} == "$release" ]]; else [[ ${state[link]} == none ]]; fi
}

intent_is_linked() { has_intent && link_is "${journal[intent_release]}"; }

link_is_explained() {
  [[ ${journal[known]} ]] || return
  link_is "${journal[live]}" || intent_is_linked
}

counter_is_explained() {
  if [[ ${state[counter]} == "${journal[generation]}" ]]; then return 0; fi
  has_intent && [[ ${state[counter]} == "${journal[intent_generation]}" ]]
}
