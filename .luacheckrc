std = "lua54"
max_line_length = 100
exclude_files = { "build*/" }

files["tests"] = {
    max_line_length = 120,
    std = "+busted",
    -- Tests close objects by letting <close> variables go out of scope.
    ignore = { "211/_.*" },
}

-- Stubs declare functions without bodies, and the generated ones keep each help text on one line.
files["lua/stubs"] = { unused = false, unused_args = false, ignore = { "241" } }
files["lua/stubs/operations.lua"] = { max_line_length = false }
