# shellcheck shell=bash disable=SC2154 # scripts/cross-check sets the rest
# Linux on aarch64, under qemu.
arm=$root/build/aarch64

# Installing Arm packages could replace the system's libc, so they are only unpacked, and apt works
# on lists of its own.
fetch_arm_libraries() (
    [[ -e $arm/sysroot ]] && return
    local state=$arm/apt package
    rm -rf "$state"
    mkdir -p "$state/lists/partial" "$state/cache" && touch "$state/status" && cd "$state" || return
    cat >apt.conf <<END
#clear APT::Architectures;
#clear APT::Update;
APT { Architecture arm64; Architectures { arm64; }; Sandbox::User "$(id -un)"; };
Dir { State "$state"; State::lists "$state/lists"; State::status "$state/status"; };
Dir::Cache "$state/cache";
Acquire::Languages none;
END
    apt-get -c apt.conf update -qq || echo "Going on with the package lists that arrived." >&2
    quietly apt-get -c apt.conf download libyaml-dev libyaml-0-2 liblua5.4-dev liblua5.4-0 \
        libcmocka-dev libcmocka0 || return
    for package in ./*.deb; do
        dpkg -x "$package" unpacked || return
    done
    mv unpacked "$arm/sysroot" && rm -rf "$state"
)

# build_arm TEST...
build_arm() {
    install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ccache lua5.4 lua-busted
    fetch_arm_libraries &&
        configure_with_tests "$arm" --toolchain "$root/cmake/toolchains/aarch64.cmake" \
            -DNEAP_ARM_LIBRARIES="$arm/sysroot" &&
        build "$arm" "neap_program $*"
}

# on_arm CPU COMMAND...
on_arm() {
    qemu-aarch64 -cpu "$1" -L /usr/aarch64-linux-gnu \
        -E LD_LIBRARY_PATH="$arm/sysroot/usr/lib/aarch64-linux-gnu" "${@:2}"
}

# A Neoverse N1 has the dot product of bytes, and a Cortex-A53 does not.
check_arm() {
    local tests test
    read -ra tests <<<"${NEAP_ARM_TESTS:-test_simd_vector test_ops_integer_products}"
    check "building for aarch64" build_arm "${tests[@]}"
    local neap=(qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu
        -E LD_LIBRARY_PATH="$arm/sysroot/usr/lib/aarch64-linux-gnu" "$arm/bin/neap")
    check "NEON is chosen" grep -q '^isa *neon' <("${neap[@]}" info)
    check_hashes "aarch64" "${neap[@]}"
    check_same_bits "aarch64" "${neap[@]}"
    for test in "${tests[@]}"; do
        check "$test with dot products" quietly on_arm neoverse-n1 "$arm/tests/$test"
    done
    check "${tests[1]:-$test} without them" quietly on_arm cortex-a53 "$arm/tests/${tests[1]:-$test}"
}
