# shellcheck shell=bash disable=SC2034
# Sourced by the scripts that install what is missing and then build. It leaves the working
# directory alone, so that their callers' relative paths hold.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
builds=$(realpath -m "${BAYESCAT_BUILD:-$root/build}")
library_packages=(gcc libc6-dev meson ninja-build pkgconf libgsl-dev libcsv-dev libsleef-dev
    librandom123-dev)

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

# Installs the Debian packages that are missing. Where it cannot, it names them and fails.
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
    say "Cannot install these Debian packages; install them or their equivalents: ${missing[*]}"
    return 1
}

# configure FOLDER [OPTION...]: sets up a build folder, unless that is done.
configure() {
    [[ -f $1/build.ninja ]] || quietly meson setup "$1" "$root" "${@:2}"
}

# compile FOLDER [TARGET...]
compile() {
    quietly ninja -C "$@"
}
