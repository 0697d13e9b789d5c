-- Writes the operation reference, the editor stubs and the JSON Schema from the operations'
-- descriptors.
--
--     build/bin/neap run scripts/generate_reference.lua [--check]
--
-- With --check it writes nothing, and fails if a file is out of date.
local folder = arg[0]:match("^(.-)[^/]*$")
package.path = folder .. "?.lua;" .. package.path

---@param path string
---@param text string
local function check(path, text)
    local file <close> = io.open(path, "rb")
    if not file or file:read("a") ~= text then
        error(("%s is out of date; run: build/bin/neap run %s"):format(path, arg[0]), 0)
    end
end

---@param path string
---@param text string
local function write(path, text)
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(text))
    assert(file:flush())
end

if #arg > 1 or (arg[1] or "--check") ~= "--check" then
    error("usage: generate_reference.lua [--check]", 0)
end
local root = folder .. "../"
local deliver = arg[1] and check or write
deliver(root .. "docs/operations.md", require("reference.page")())
deliver(root .. "lua/stubs/operations.lua", require("reference.stubs")())
deliver(root .. "schema/neap.schema.json", require("reference.schema")(root))
