-- Everything that turns numbers into text or back gives the same under a locale with a decimal
-- comma. Few machines have one installed, so this writes one in glibc's format into LOCPATH.
local lfs = require "lfs"
local neap = require "neap"

local folder = assert(os.getenv("LOCPATH")) .. "/comma"

---@param path string
---@return string
local function contents(path)
    local file <close> = assert(io.open(path, "rb"))
    return file:read("a")
end

local function install_locale()
    -- The point, the separator of thousands, the grouping, the first two as wide characters, and the code set.
    local items = { ",", ".", "\3", string.pack("=I4", 44), string.pack("=I4", 46), "ANSI_X3.4-1968" }
    local head, body = string.pack("=I4I4", 0x20031114, #items), ""
    for _, item in ipairs(items) do
        head = head .. string.pack("=I4", 8 + 4 * #items + #body)
        body = body .. string.pack("c16", item)
    end
    lfs.mkdir(folder)
    local file <close> = assert(io.open(folder .. "/LC_NUMERIC", "wb"))
    assert(file:write(head, body))
end

local function failure(...)
    return (select(2, pcall(...)))
end

local function observe()
    neap.define_op("scaled", { parameters = { "x", { name = "by", kind = "floats", default = { 0.25, 1e-7 } } },
        build = function(x, by) return x * by[1] + by[2] end })
    local g = neap.parse([[
inputs: {x: {type: f32, shape: [2]}}
params: {gain: {default: 1.5, min: 0.5, max: "2.5"}}
outputs: {y: 'leaky_relu(scaled(x), alpha=0.125) * gain + [1.25e-1, 1000.5]'}]])
    g:save(folder .. "/saved.yaml")
    local p, x = neap.load(folder .. "/saved.yaml"):compile({ budget_ms = 1e-6 }), neap.tensor({ 1.5, -2.5 })
    local y = p:run({ x = x }).y
    assert(not tostring(p:profile(nil, { runs = 1 })):find("%d,%d"))
    for _, advisory in ipairs(p:advisories()) do
        assert(not advisory.text:find("%d,%d%d?%f[%D]"), advisory.text)
    end
    return { tostring(y), y:bytes(), contents(folder .. "/saved.yaml"), neap.ops("scaled").parameters[2].default,
        tostring(neap.context({ memory_limit = "1.5M", threads = 1 }):info().memory_limit),
        failure(p.set, p, "gain", 2.75), failure(neap.zeros, 1.5), failure(neap.tensor, 0.5, "u8"),
        failure(x.gaussian_blur, x:unsqueeze(0), -0.5), failure(x.sum, x, 0.5) }
end

install_locale()
local expected = observe()
if not os.setlocale("comma", "numeric") then
    print("[  SKIPPED ] 1 test, since the C library does not take the locale")
    return
end
assert(tostring(0.5) == "0,5")
for i, text in ipairs(observe()) do
    assert(text == expected[i], text)
end
