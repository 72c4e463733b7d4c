# Mount points, as the kernel lists them. Device numbers would not show a bind mount.

# With spaces, tabs, newlines and backslashes as octal escapes.
mounts_points=()

read_mounts() {
  local lines line
  mapfile -t lines </proc/self/mountinfo || fail read /proc/self/mountinfo
  mounts_points=()
  for line in "${lines[@]}"; do
    line=${line#* * * * }
    mounts_points+=("${line%% *}")
  done
}

# as_mount_point VARIABLE DIRECTORY: the directory's real path, as the list would have it.
as_mount_point() {
  local variable=$1 directory=$2 here=$PWD real
  cd -P -- "$directory" || fail read "$directory"
  real=${PWD//\\/\\134}
  cd -- "$here" || fail root "$here"
  real=${real// /\\040}
  real=${real//$'\t'/\\011}
  printf -v "$variable" %s "${real//$'\n'/\\012}"
}

# Whether a rename can lead from one directory to the other.
share_mount() {
  local first second point
  as_mount_point first "$1"
  as_mount_point second "$2"
  for point in "${mounts_points[@]}"; do
    if [[ $first/ == "$point"/* && $second/ != "$point"/* ]]; then return 1; fi
    if [[ $first/ != "$point"/* && $second/ == "$point"/* ]]; then return 1; fi
  done
}

# mounts_below ARRAY ENTRY: the mount points at or below an entry of releases/. The entry may be a pattern.
mounts_below() {
  local -n found=$1
  local entry=$2 releases point
  found=()
  as_mount_point releases releases
  for point in "${mounts_points[@]}"; do
    # shellcheck disable=SC2053
    if [[ $point/ == "$releases"/$entry/* ]]; then found+=("$point"); fi
  done
}

holds_mount() {
  local points
  mounts_below points "$1"
  ((${#points[@]}))
}
