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
