# All that the script knows of the formats before 3: a site's 1, and a root of previews' 2. Every command works on such
# a root as it is. The first publish that is admitted migrates it, and from then on an older pawl refuses it.

is_older_root() { ((root_stored_format > 0 && root_stored_format < root_format)); }

# The first step of the locked section. Each of its own steps can be done twice, and the format comes last.
migrate_root() {
  if [[ ${request[command]} != publish ]] || ! is_older_root; then return; fi
  if has_inferred_barred; then
    read_barred
    write_file .pawl/barred "${barred_commits[@]}"
  fi
  printf '%s\0' "$root_path"/{,previews/*/}@(.pawl|deploy.lock) | xargs -0r chmod go= 2>/dev/null
  write_file "$root_path/.pawl/format" "$root_format"
}

# In the background, after that publish. Until then shared files stay writable, since version 1 takes any other mode
# for damage.
finish_migration() {
  local meta tree lease
  if ! is_older_root || ! outcome_is accepted || ! decided begun; then return; fi
  for meta in "$root_path"/{,previews/*/}.pawl/meta/*.meta; do
    tree=${meta%.pawl/meta/*}releases/${meta##*/} tree=${tree%.meta}
    if [[ -L $tree ]]; then continue; fi
    inside "$tree" walk_readable -type f -links +1 -perm -200 -print0 | sorted | also_in files_of placed_records "$meta" |
      inside "$tree" xargs -0r chmod a-w
  done
  for lease in "$root_path"/previews/*/lease; do inside "${lease%/*}" reserve_for_removal; done
}

# Version 1 kept no list of barred commits. The releases that were rolled back tell.
has_inferred_barred() { is_older_root && ! is_preview && [[ ! -f .pawl/barred ]]; }

infer_barred() {
  local -n inferred=$1
  local release commit since=$'\n'
  for release in "${journal[live]}" "${journal_past[@]}"; do
    read_commit commit "$release"
    if [[ $commit && $since != *$'\n'"$commit"$'\n'* ]] && is_undone "$release"; then inferred+=("$commit"); fi
    since+=$commit$'\n'
  done
}

# Versions 1 and 2 could add assets of earlier builds to a release. Such a release keeps their records until it goes.
find_older_records() {
  local -n files=$1
  local meta=$2
  if [[ -s $meta/kept ]]; then files+=("$meta/kept"); fi
}

# Run by the superuser, they left files of its own in .pawl. These hold no state, and are set aside to be made anew.
set_aside_superusers_files() {
  local path
  if ! is_older_root; then return; fi
  for path in {"$root_path",.}/.pawl/{holder,clock,uploads,reserve,cancelled}; do
    if [[ -e $path && ! -w $path ]]; then rename "$path" "$path.$RANDOM$RANDOM"; fi
  done
}
