# shellcheck shell=bash
# What the scripts that run the tests share.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# prepare FOLDER TARGETS [OPTIONS FOR CMAKE]
prepare() {
    if ! { configure_with_tests "$1" "${@:3}" && build "$1" "$2"; }; then
        count "building ${1#"$root"/}" 0 1 0
        return 1
    fi
}

# run_ctest FOLDER [OPTIONS]. It counts cmocka's and busted's cases, and the programs that failed.
run_ctest() {
    local status=0 routine='^Internal ctest|^ +Start +[0-9]+:| Passed +[0-9.]+ sec$|^$'
    ctest --test-dir "$1" --parallel "$(nproc)" --timeout 300 --no-tests=error \
        --output-on-failure "${@:2}" | grep -Ev "$routine" || status=1
    awk '/^\[       OK \]/ { passed++ }
         /^\[  SKIPPED \] [0-9]+ test/ { skipped += $4 }
         /^[0-9]+ success.* pending/ { passed += $1; skipped += $10 }
         /^Test Failed/ { failed++ }
         END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' \
        "$1/Testing/Temporary/LastTest.log"
    return $status
}

# check_onnx FOLDER ISA
check_onnx() {
    local data cases
    if ! data=$(test_data) || [[ ! -e $data/tools/check-onnx ]]; then
        skip "the ONNX cases and models on $2, since the test data is absent"
        return
    fi
    for cases in onnx/cases models; do
        suite "$cases on $2" "$python" "$data/tools/check-onnx" "$1/bin/neap" "$data/$cases" --isa "$2"
    done
}

# Tests of a host with a decimal comma need such a locale, which the system may lack.
make_locale() {
    mkdir -p "$1"
    [[ -e $1/de_DE.UTF-8 ]] || localedef -i de_DE -f UTF-8 "$1/de_DE.UTF-8" || true
}

# run_all_tests FOLDER
run_all_tests() {
    make_locale "$root/build/locales"
    LOCPATH=$root/build/locales suite "the tests" run_ctest "$1"
}

set_up_tests() {
    local data
    if data=$(test_data); then
        export NEAP_TEST_DATA=$data # absolute, since tests change folders
    fi
    export NEAP_TUNING=off                 # or tests would read the user's own
    export POCL_CACHE_DIR=$root/build/pocl # one for all builds
    install_packages "${test_packages[@]}" locales python3-numpy
}
