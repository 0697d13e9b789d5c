# shellcheck shell=bash disable=SC2154 # scripts/cross-check sets the rest
# Windows x64, built with MinGW and run under Wine.
windows=$root/build/windows
windows_libraries=$windows/libraries
windows_sources=$windows/sources
windows_packages=(libyaml lua5.4 libpng1.6 libjpeg-turbo libsndfile)
mingw=(x86_64-w64-mingw32-gcc -O2 -w)
wine=(env WINEPREFIX="$windows/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    LC_ALL=C.UTF-8 wine)
windows_neap=("${wine[@]}" "$windows/bin/neap.exe")

# Debian has no Windows builds of these libraries. Their sources come through lists of apt's that
# are ours alone, since the system's seldom include sources.
fetch_windows_sources() (
    [[ -e $windows_sources ]] && return
    local state=$windows/apt package
    rm -rf "$state"
    mkdir -p "$state"/{lists/partial,cache,unpacked} && touch "$state/status" && cd "$state" || return
    # shellcheck disable=SC2016 # the fields are apt's
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' |
        grep -E '/debian/ [a-z]+ ' | sort -u >sources.list
    cat >apt.conf <<END
#clear APT::Update;
APT::Sandbox::User "$(id -un)";
Dir { State "$state"; State::lists "$state/lists"; State::status "$state/status"; };
Dir { Cache "$state/cache"; Etc::sourcelist "$state/sources.list"; Etc::sourceparts "-"; };
END
    apt-get -c apt.conf update -qq || echo "Going on with the package lists that arrived." >&2
    for package in "${windows_packages[@]}"; do
        quietly apt-get -c apt.conf source --download-only "$package" &&
            quietly dpkg-source --no-copy -x "$package"_*.dsc "unpacked/$package" || return
    done
    mv unpacked "$windows_sources" && rm -rf "$state"
)

# archive_for_windows NAME ARGUMENTS FOR THE COMPILER...
archive_for_windows() {
    "${mingw[@]}" -c "${@:2}" && x86_64-w64-mingw32-ar rcs "$windows_libraries/lib/lib$1.a" ./*.o
}

# cmake_for_windows OPTIONS...
cmake_for_windows() {
    cmake -S . -B built -G Ninja --toolchain "$root/cmake/toolchains/mingw.cmake" \
        -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_INSTALL_PREFIX="$windows_libraries" "$@"
}

# Its header would import from a DLL.
windows_libyaml() {
    { echo '#define YAML_DECLARE_STATIC' && cat include/yaml.h; } >"$windows_libraries/include/yaml.h" &&
        archive_for_windows yaml -I"$windows_libraries/include" -DYAML_VERSION_{MAJOR,MINOR,PATCH}=0 \
            -DYAML_VERSION_STRING='""' src/{api,parser,reader,scanner}.c
}

# A DLL, as in Lua's own build, so that the interpreter and the module share it. Debian's patches
# ask for a header that only its packaging has.
windows_lua5.4() {
    echo '#define DEB_HOST_MULTIARCH ""' >src/lua5.4-deb-multiarch.h &&
        cp src/{lua,luaconf,lauxlib,lualib,lua5.4-deb-multiarch}.h "$windows_libraries/include" &&
        find src -name '*.c' ! -name lua.c ! -name luac.c -printf '#include "%p"\n' >all.c &&
        "${mingw[@]}" -Isrc -DLUA_BUILD_AS_DLL -DLUA_LIB -include lprefix.h -shared -static all.c \
            -o "$windows_libraries/bin/lua54.dll" -Wl,--out-implib,"$windows_libraries/lib/liblua54.dll.a" &&
        "${mingw[@]}" -Isrc -static src/lua.c "$windows_libraries/lib/liblua54.dll.a" \
            -o "$windows_libraries/bin/lua.exe"
}

windows_libpng1.6() {
    cp scripts/pnglibconf.h.prebuilt pnglibconf.h &&
        cp png.h pngconf.h pnglibconf.h "$windows_libraries/include" &&
        archive_for_windows png png{,error,get,mem,pread,read,rio,rtran,rutil,set,trans,wio,write,wtran,wutil}.c
}

windows_libjpeg-turbo() {
    cmake_for_windows -D{ENABLE_SHARED,WITH_SIMD,WITH_TURBOJPEG}=OFF &&
        cmake --build built --target jpeg-static &&
        cp built/jconfig.h jerror.h jmorecfg.h jpeglib.h "$windows_libraries/include" &&
        cp built/libjpeg.a "$windows_libraries/lib"
}

# Without FLAC, Ogg and MP3, which would take six more libraries.
windows_libsndfile() {
    cmake_for_windows -DCMAKE_CXX_COMPILER_WORKS=ON -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-gcc \
        -D{BUILD_PROGRAMS,BUILD_EXAMPLES,BUILD_TESTING,ENABLE_EXTERNAL_LIBS,ENABLE_MPEG,ENABLE_CPACK}=OFF &&
        cmake --build built --target sndfile &&
        cp include/sndfile.h "$windows_libraries/include" &&
        cp built/sndfile.lib "$windows_libraries/lib/libsndfile.a"
}

# build_windows_library PACKAGE
build_windows_library() (
    cd "$windows_sources/$1" && mkdir -p "$windows_libraries"/{bin,include,lib} || return
    [[ -e is_installed ]] && return
    echo "Building $1 for Windows"
    quietly "windows_$1" && touch is_installed
)

build_windows() {
    install_packages gcc-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64 dpkg-dev ccache
    local package
    fetch_windows_sources || return
    for package in "${windows_packages[@]}"; do
        build_windows_library "$package" || return
    done
    configure "$windows" --toolchain "$root/cmake/toolchains/mingw.cmake" \
        -DNEAP_WINDOWS_LIBRARIES="$windows_libraries" -DCMAKE_C_COMPILER_LAUNCHER=ccache &&
        build "$windows" && cp "$windows_libraries"/bin/* "$windows/bin" &&
        { [[ -e $windows/wine ]] || quietly "${wine[@]}" wineboot --init; }
}

windows_c_flags=(-std=c11 -I"$root"{/engine/base/windows/include,/engine,,/engine/include})

build_windows_tests() {
    local compiler=(x86_64-w64-mingw32-gcc -O1 -Wall -Wextra -Wno-missing-field-initializers -Werror
        "${windows_c_flags[@]}" -static)
    "${compiler[@]}" "$root"/tests/cross/windows/*.[cs] -Wl,--wrap=np_jit_{generate,finish} \
        "$windows/lib/libneap.a" "$windows_libraries/lib/libyaml.a" -o "$windows/bin/tests.exe" &&
        "${compiler[@]}" "$root/examples/sharpen.c" "$windows"/lib/libneap{-media,}.dll.a \
            -o "$windows/bin/sharpen.exe"
}

run_windows_tests() (
    rm -rf "$windows/scratch"
    mkdir "$windows/scratch" && cd "$windows/scratch" &&
        "${wine[@]}" "$windows/bin/tests.exe" | tr -d '\r'
)

# The files that no Linux build compiles.
tidy_windows() {
    install_packages clang-tidy mingw-w64-x86-64-dev
    printf '%s\0' "$root"/{engine/base,lua/program,tests/cross}/windows/*.c |
        xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- --target=x86_64-w64-mingw32 \
            -idirafter /usr/x86_64-w64-mingw32/include "${windows_c_flags[@]}" -I"$root/lua/program"
}

# same_bits_on_windows SETTING...
same_bits_on_windows() {
    suite "the same bits on Windows with $*" "$python" "$root/tests/cross/same_bits.py" \
        "${models[@]}" "$root/build/bin/neap" -- env "$@" "${windows_neap[@]}"
}

check_windows() {
    check "building for Windows" build_windows
    check "building the tests for Windows" build_windows_tests
    suite "the engine on Windows" run_windows_tests
    suite "the program on Windows" "$python" "$root/tests/cross/windows/program.py" "$windows" "${wine[@]}"
    same_bits_on_windows NEAP_JIT=on NEAP_THREADS=3
    same_bits_on_windows NEAP_JIT=off NEAP_THREADS=1
    same_bits_on_windows NEAP_ISA=scalar NEAP_THREADS=2
}
