# What the scripts for other platforms share. Each runs in a copy of the project, and prints a TAP line for each check.
set -euo pipefail

# Runs a command that is one check.
check() {
  local title=$1
  shift
  if "$@"; then echo "ok - $title"; else echo "not ok - $title" && return 1; fi
}

# Prefixes the titles of the TAP lines that it is given.
titled() {
  sed -uE "s/^((not )?ok) [0-9]+ - /\1 - $1 › /"
}

# Unpacks Debian 13's packages for an architecture into a folder. Its apt has a state of its own, so nothing is installed.
unpack_debian() {
  local architecture=$1 root=$2 state=$2.apt mirror package
  shift 2
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$state/sources.list"
  local apt=(apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture"
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state"
    -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=-)
  "${apt[@]}" update
  (cd "$state" && "${apt[@]}" download "$@")
  for package in "$state"/*.deb; do dpkg -x "$package" "$root"; done
}

# Unpacks another platform's Node into a folder. Debian and conda-forge have no Node 26 for these, so it is the binary
# that npm's `node` package installs, at a fixed version.
unpack_node() {
  local platform=$1 folder=$2
  mkdir -p "$folder"
  tar -xf "$folder/$(npm pack --silent --pack-destination "$folder" "node-$platform@26.15.0")" -C "$folder" --strip-components=1
}
