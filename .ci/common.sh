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
clang='clang-22'
clang_packages=(clang-22 libclang-rt-22-dev llvm-22 lld-22)
aarch64_packages=(binutils-aarch64-linux-gnu libgcc-12-dev-arm64-cross libc6-dev-arm64-cross
    qemu-user)

# Options for a build of the library and nothing else.
library_only=(-Dtests=disabled -Dexamples=false)

# Options for a build that only runs tests. Optimising more would take longer than it saves.
tests_only=(-Dwerror=true -Dtests=enabled -Dmpi=disabled -Doptimization=1 -Ddefault_library=static)

# build_sanitized address|thread TARGET. The first also counts the edges that a fuzzer reaches.
build_sanitized() {
    local options=(-Db_sanitize=thread -Dc_args=-gline-tables-only)
    [[ $1 == thread ]] || options=('-Db_sanitize=address,undefined' "-Dc_args=-gline-tables-only \
-fno-sanitize-recover=all -fsanitize-coverage=inline-8bit-counters,pc-table")
    install_packages "${test_packages[@]}" "${clang_packages[@]}"
    CC=$clang build "$builds/$1" "$2" "${tests_only[@]}" -Db_lundef=false "${options[@]}"
}

# The sanitizers' runtimes can fail to start where the kernel randomises many address bits.
fixed_addresses=(setarch -R)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()

# Makes $scratch, a folder outside the checkout that goes when the stage ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}
