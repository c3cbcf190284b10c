# shellcheck shell=bash disable=SC2034
# Sourced by each stage of CI, so that any of them can run alone.
set -euo pipefail
ci=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
export BAYESCAT_BUILD=${BAYESCAT_BUILD:-$ci/../build/ci}
export BAYESCAT_NO_SKIPS=1
# shellcheck source=../tests/support/setup.sh
source "$ci/../tests/support/setup.sh"

cats=$reference_data/austin_cats.csv
cache=${XDG_CACHE_HOME:-$HOME/.cache}/bayescat
clang=clang-22
clang_packages=(clang-22 libclang-rt-22-dev llvm-22 lld-22)

# Options for a build of the library and nothing else.
library_only=(-Dtests=disabled -Dexamples=false)

# The sanitizers' runtimes can fail to start where the kernel randomises many address bits.
fixed_addresses=(setarch -R)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()

# Makes $scratch, a folder outside the checkout that goes when the stage ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}
