-- Makes 2,000 temporaries of 8 MB, in several ways, and closes none. The argument is the
-- collector's mode. lifetime_spec.lua has a short form.
local neap = require "neap"

local MEGABYTE, COUNT = 1 << 20, 2000
collectgarbage(arg[1])
neap.silence("eager_loop")

local g = neap.graph()
g:output("y", g:input("x", "f32", { "N" }) + 1)
local p, x = g:compile(), neap.zeros(2 * MEGABYTE)
neap.define_op("same", { run = function(t) return t end })

local ways = {
    function() return x + 1 end,
    function() return neap.zeros(2 * MEGABYTE) end,
    function() return p:run({ x = x }).y end,
    function() return p:start({ x = x }):wait().y end,
    function() return x:same() end,
}
local recent, peak = {}, 0
for i = 0, COUNT - 1 do
    recent[i % 4 + 1] = ways[i * #ways // COUNT + 1]()
    peak = math.max(peak, neap.info().memory_used)
end

local status <close> = io.open("/proc/self/status")
local resident = status and tonumber(status:read("a"):match("VmHWM:%s*(%d+)")) * 1024 or 0
print(("%s: at most %d MB in the context, %d MB resident"):format(arg[1], peak // MEGABYTE, resident // MEGABYTE))
assert(#recent == 4 and math.max(peak, resident) < 300e6)
