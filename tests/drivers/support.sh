# shellcheck shell=bash
# What the tests of cats and survival share. Each runs in a folder of its own.
set -euo pipefail

driver=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
[[ -z ${BAYESCAT_DATA:-} ]] || BAYESCAT_DATA=$(realpath -m "$BAYESCAT_DATA")
cd "$scratch"

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "SKIP: $*"
    exit 77
}

# run ARGUMENT...: the driver succeeds, with its account on one line in `account`.
run() {
    "$driver" --out out "$@" 2>warnings | tr '\n' ' ' >account || fail "$*: $(cat warnings)"
}

holds() {
    grep -qF -- "$2" "$1" || fail "$1 lacks \"$2\": $(head -c 2000 "$1")"
}

lacks() {
    ! grep -qF -- "$2" "$1" || fail "$1 holds \"$2\""
}

# refused MESSAGE ARGUMENT...
refused() {
    ! "$driver" --out out "${@:2}" >account 2>cause || fail "${*:2} was accepted"
    holds cause "$1"
    (($(wc -l <cause) == 1)) || fail "the cause takes more than a line: $(cat cause)"
}

# cell FILE PATTERN COLUMN: from the first row that starts with PATTERN.
cell() {
    awk -F, -v start="$2" -v name="$3" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) column = i }
        NR > 1 && column && index($0, start) == 1 { print $column; exit }' "$1"
}

# near FILE PATTERN COLUMN EXPECTED TOLERANCE: the last two are awk expressions.
near() {
    local value
    value=$(cell "$1" "$2" "$3")
    [[ $value =~ ^-?[0-9] ]] || fail "$1 has no $3 for $2"
    awk "BEGIN { exit !(($value - ($4))^2 <= ($5)^2) }" || fail "$1: $3 of $2 is $value, not $4"
}
