# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What the scripts share: installing packages, building, and counting results.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
python=/usr/bin/python3 # the one that sees Debian's packages
export PYTHONDONTWRITEBYTECODE=1

build_packages=(gcc libc6-dev cmake ninja-build libyaml-dev liblua5.4-dev libpng-dev libjpeg-dev
    libsndfile1-dev)
test_packages=("${build_packages[@]}" ccache libcmocka-dev libzydis-dev libsimde-dev lua5.4 lua-busted
    libsdl2-dev graphviz pocl-opencl-icd ocl-icd-libopencl1 opencl-c-headers g++ pkgconf
    python3-jsonschema python3-ruamel.yaml)

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed. Debian would need: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        # shellcheck disable=SC2016 # the field is dpkg's
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    { # Two scripts may run at once, and apt does not wait for the lock on its lists.
        flock 9
        [[ ${NEAP_APT_UPDATED:-} ]] || "${as_root[@]}" apt-get update -qq ||
            echo "Going on with the package lists at hand." >&2
        export NEAP_APT_UPDATED=1
        quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -q --no-install-recommends -o DPkg::Lock::Timeout=120 "${missing[@]}"
    } 9<"$root/scripts/common.sh"
}

# The benchmark's peer, whose headers clang-tidy needs too. Debian does not package it.
install_onnxruntime() {
    [[ -e $root/build/onnxruntime/lib/libonnxruntime.so ]] ||
        { command -v micromamba >/dev/null &&
            quietly micromamba create -y -p "$root/build/onnxruntime" -c conda-forge 'onnxruntime-cpp=*=*cpu*'; }
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# configure FOLDER [OPTIONS FOR CMAKE]. A folder that someone else configured keeps its generator.
configure() {
    local folder=$1 generator=()
    shift
    if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        generator=(-G Ninja)
    fi
    mkdir -p "$folder" # and lock it, since the linters configure it too
    quietly flock "$folder" cmake -S "$root" -B "$folder" "${generator[@]}" "$@"
}

# The emulated build differs from the release build in few files, and ccache spares the others.
configure_with_tests() {
    configure "$@" -DNEAP_TESTS=ON -DCMAKE_C_COMPILER_LAUNCHER="$(command -v ccache)"
}

# build FOLDER [TARGETS, separated by spaces]
build() {
    echo "Building ${1#"$root"/}"
    local targets
    read -ra targets <<<"${2:-all}"
    flock "$1" cmake --build "$1" --parallel "$(nproc)" --target "${targets[@]}" 2>&1 |
        sed -E '/^(\[[ 0-9%/]+\] |ninja: no work|-- )/d'
}

has_avx512() {
    grep -qw avx512vl /proc/cpuinfo
}

# The folder of published test data, if it is there.
test_data() {
    (cd "${NEAP_TEST_DATA:-$root/../shared}" 2>/dev/null && pwd)
}

passed=0 failed=0 skipped=0 failures=()

# count NAME PASSED FAILED SKIPPED
count() {
    passed=$((passed + $2)) failed=$((failed + $3)) skipped=$((skipped + $4))
    (($3 == 0)) || failures+=("$1")
}

skip() {
    echo "Skipped: $1"
    count "$1" 0 0 1
}

# check NAME COMMAND...: one test.
check() {
    echo "== $1"
    if "${@:2}"; then count "$1" 1 0 0; else count "$1" 0 1 0; fi
}

# suite NAME COMMAND...: as many tests as the command's last line says.
suite() {
    echo "== $1"
    local log status=0 pattern='^([0-9]+) passed, ([0-9]+) failed(, ([0-9]+) skipped)?$'
    log=$(mktemp)
    "${@:2}" | tee "$log" || status=1
    if [[ $(tail -n 1 "$log") =~ $pattern ]]; then
        count "$1" "${BASH_REMATCH[1]}" $((BASH_REMATCH[2] ? BASH_REMATCH[2] : status)) \
            "${BASH_REMATCH[4]:-0}"
    else
        count "$1" 0 1 0
    fi
    rm "$log"
}

# Prints the totals, and succeeds if nothing failed.
finish() {
    ((failed == 0)) || printf 'Failed: %s\n' "${failures[@]}"
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
