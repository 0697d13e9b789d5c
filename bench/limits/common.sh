# shellcheck shell=bash
# Builds the program for the scripts of this folder.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

install_packages "${build_packages[@]}" time
configure "$root/build"
build "$root/build" neap_program

# run_script NAME [ARGUMENTS], with a scratch folder before those. Idle threads would blur CPU times.
run_script() {
    folder=$(mktemp -d)
    trap 'rm -r "$folder"' EXIT
    NEAP_THREADS=1 NEAP_PROGRAM=$root/build/bin/neap \
        LUA_PATH_5_4="$root/bench/limits/?.lua;$root/tests/lua/?.lua" \
        "$root/build/bin/neap" run "$root/bench/limits/$1" "$folder" "${@:2}"
}
