# shellcheck shell=bash disable=SC2034
# Sourced by the scripts that install what is missing and then build. It leaves the working
# directory alone, so that their callers' relative paths hold.

root=$(realpath "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..")
builds=$(realpath -m "${BAYESCAT_BUILD:-$root/build}")
reference_data=$(realpath -m "${BAYESCAT_DATA:-$root/../shared/data}")
library_packages=(libc6-dev meson ninja-build pkgconf libgsl-dev libcsv-dev libsleef-dev
    librandom123-dev libutf8proc-dev libcbor-dev zlib1g-dev)
test_packages=("${library_packages[@]}" check gnuplot-nox locales)
mpi_packages=(libopenmpi-dev openmpi-bin)
package_advice=

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "$*"
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    say "$output"
    return 1
}

# Installs the Debian packages that are missing, or names them and fails.
install_packages() {
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    if command -v apt-get >/dev/null && command -v "${as_root[0]:-env}" >/dev/null; then
        say "Installing ${missing[*]}"
        local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qy
            -o DPkg::Lock::Timeout=120 -o Acquire::Retries=3)
        # One unreachable source fails the update, and need not stop the installation.
        "${apt[@]}" update >/dev/null 2>&1 || true
        quietly "${apt[@]}" install --no-install-recommends "${missing[@]}" && return
    fi
    package_advice="Please install these Debian packages, or their equivalents: ${missing[*]}"
    say "$package_advice"
    return 1
}

# configure FOLDER [OPTION...]: sets up a build folder, or adds options that it has not yet seen.
configure() {
    local folder=$1 record=$1/configured again=()
    shift
    grep -qsxF "$root $*" "$record" && return
    if grep -qsF "$root " "$record"; then
        again=(--reconfigure)
    elif [[ -d $folder/meson-private ]]; then
        rm -rf "$folder" # Half set up, or set up before the checkout moved.
    fi
    quietly meson setup "${again[@]}" "$@" "$folder" "$root" && echo "$root $*" >>"$record"
}

# compile FOLDER [TARGET...]
compile() {
    quietly ninja -C "$@"
}

# build FOLDER TARGET [OPTION...]: both steps, for one caller at a time.
build() {
    mkdir -p "$(dirname "$1")"
    {
        flock 3
        [[ -f $1/configured ]] || say "Building in $1"
        configure "$1" "${@:3}" && compile "$1" "$2"
    } 3>"$1.lock" || die "The build failed. $package_advice"
}

# run_suites FOLDER [ARGUMENT...]: builds and runs these suites, and counts the individual tests.
run_suites() {
    local folder=$1 status=0
    shift
    rm -f "$folder"/meson-logs/testlog*.json
    BAYESCAT_DATA=$reference_data meson test -C "$folder" --print-errorlogs "$@" |
        sed -uE '/^(Ok|Fail|Expected Fail|Unexpected Pass|Skipped|Timeout): |^Full log|^$/d
            /^(\[[0-9\/]+\]|ninja:) /d' ||
        status=1
    compgen -G "$folder/meson-logs/testlog*.json" >/dev/null || return 1 # It did not build.
    python3 "$root/tests/support/tally.py" "$folder"/meson-logs/testlog*.json || status=1
    return "$status"
}
