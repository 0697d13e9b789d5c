rockspec_format = "3.0"
package = "neap"
version = "dev-1"

-- `luarocks make` builds the checkout. docs/installing.md shows how to name another repository.
source = { url = "git+file:///usr/src/neap" }

description = {
    summary = "A dataflow engine for games and tools",
    detailed = "Runs tensor pipelines from Lua, YAML or ONNX on SIMD code and threads.",
    license = "MIT",
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
external_dependencies = { YAML = { header = "yaml.h" } }

build = {
    type = "command",
    build_command = [[
        cmake -S . -B build.luarocks -DNEAP_LUA=MODULE -DNEAP_INSTALL=OFF -DNEAP_WERROR=OFF \
            -DLUA_INCLUDE_DIR="$(LUA_INCDIR)" -DCMAKE_PREFIX_PATH="$(YAML_DIR)" &&
        cmake --build build.luarocks --target neap_lua_module --parallel `nproc`]],
    install = { lib = { neap = "build.luarocks/lib/lua/5.4/neap.so" } },
    copy_directories = {},
}
