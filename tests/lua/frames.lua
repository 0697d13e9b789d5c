-- A game's loop, with hot reloads, redefined operations, cancelled jobs and errors. Neither the
-- engine's memory nor Lua's may grow. The arguments are the count of frames and the collector's mode.
local neap = require "neap"

local FRAMES, PERIOD = math.tointeger(arg[1] or 1000000), 200
collectgarbage(arg[2] or "generational")

local YAML = [[
inputs: {x: {type: f32, shape: [N]}}
params: {gain: 1}
state: {frames: {type: f32, shape: [], init: 0, next: frames + 1}}
outputs: {y: 'shifted(scaled(x)) * gain + %d', count: frames + 1}]]

local function load_version(version)
    local ballast, g = ("x"):rep(1000) .. version, nil
    neap.define_op("scaled", { build = function(x) return x * (g and 0 or 2) end })
    neap.define_op("shifted", { run = function(x) return ballast and x + version end })
    g = neap.parse(YAML:format(version), { path = "mod" .. version % 4 .. ".yaml" })
    return g
end

---@return integer? bytes The process's resident memory, where the system tells.
local function resident()
    local file <close> = io.open("/proc/self/status")
    return file and tonumber(file:read("a"):match("VmRSS:%s*(%d+)")) * 1024
end

local version, counted = 0, 0
local p = load_version(version):compile({ on_advisory = tostring, budget_ms = 100 })
p:silence("fusion_broken") -- pricing it takes longer than all the frames between two reloads
local inputs, outputs = { x = neap.full({ 64 }, 1) }, {}

local function play(frame)
    local turn, gain = frame % PERIOD, frame % 3
    p:set("gain", gain)
    if turn == 0 then
        version = version + 1
        p:reload(load_version(version))
        p:prepare({ x = { 64 } })
    elseif turn == 1 then
        assert(not pcall(neap.parse, YAML:format(version) .. "\nnodes: {z: scaled(missing)}"))
        p:restore(p:snapshot())
        assert(p:advisories())
    elseif turn % 10 == 2 then
        local job = (turn % 20 == 2 and p.start or p.begin)(p, inputs)
        counted = counted + (job:step(0) and 1 or 0)
        job:cancel()
    elseif turn % 50 == 3 then
        counted = counted + 1
        p:start({ x = neap.zeros({ frame // 50 % 24 + 1 }) }):wait()
    end
    counted = counted + 1
    p:run(inputs, outputs)
    assert(outputs.y:get(63) == (2 + version) * gain + version and outputs.count:item() == counted)
end

-- The most in each fifth of the frames: as it stands in between, and once garbage is collected.
local peaks = {}
for fifth = 1, 5 do
    local peak = { engine = 0, lua = 0, settled_engine = 0, settled_lua = 0 }
    for frame = (fifth - 1) * FRAMES // 5, fifth * FRAMES // 5 - 1 do
        play(frame)
        if frame % PERIOD == PERIOD - 1 then
            peak.engine = math.max(peak.engine, neap.info().memory_used)
            peak.lua = math.max(peak.lua, collectgarbage("count") * 1024)
        end
    end
    collectgarbage()
    collectgarbage()
    peak.settled_engine, peak.settled_lua = neap.info().memory_used, collectgarbage("count") * 1024
    peaks[fifth] = peak
    print(("%7d frames: engine %d bytes (peak %d), Lua %d (peak %d), resident %s"):format(fifth * FRAMES // 5,
        peak.settled_engine, peak.engine, peak.settled_lua, peak.lua, resident()))
end
-- Both wander a little, as tables and caches fill and empty.
local early, late = peaks[2], peaks[5]
assert(late.settled_engine <= early.settled_engine + (96 << 10) + FRAMES // 8, "the engine's memory grows")
assert(late.settled_lua <= early.settled_lua + (8 << 10) + FRAMES // 32, "Lua's memory grows")
assert(late.engine < 3 * early.engine and late.lua < 3 * early.lua, "garbage piles up")
