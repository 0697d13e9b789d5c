-- Lets a picture fade toward a light, four times over. Each version follows the advisory that the
-- one before it got. docs/speeding-up.md explains them.
--
--     neap run examples/speed_up.lua
local neap = require "neap"

local SIZE, FRAMES, KEEP = 128, 64, 0.875
local light = neap.coordinates({ SIZE, SIZE }, { normalized = true }):length()

---Plays one frame, and returns the picture.
---@alias Player fun(): neap.Tensor
---@alias Version fun(glow: neap.Tensor): Player, neap.Pipeline?

---@type Version
local function by_element(glow)
    return function()
        for y = 0, SIZE - 1 do
            for x = 0, SIZE - 1 do
                glow:set(y, x, glow:get(y, x) * KEEP + light:get(y, x) * (1 - KEEP))
            end
        end
        return glow
    end
end

---@type Version
local function by_operation(glow)
    return function()
        glow = glow * KEEP + light * (1 - KEEP)
        return glow
    end
end

---@return neap.Pipeline
local function compile_fade()
    local g = neap.graph()
    local glow = g:input("glow", "f32", { SIZE, SIZE })
    local lamp = g:input("light", "f32", { SIZE, SIZE })
    g:output("glow", glow * KEEP + lamp * (1 - KEEP))
    return g:compile()
end

---@type Version
local function by_pipeline(glow)
    local p = compile_fade()
    return function()
        glow = p:run({ glow = glow, light = light }).glow
        return glow
    end, p
end

---@type Version
local function in_place(glow)
    local p = compile_fade()
    local inputs, outputs = { glow = glow, light = light }, { glow = glow }
    return function()
        return p:run(inputs, outputs).glow
    end, p
end

---@param name string
---@param version Version
---@param previous_us number?
---@return number microseconds Per frame.
local function try(name, version, previous_us)
    local play, p = version(neap.zeros({ SIZE, SIZE }))
    local glow = play() -- The first frame plans.
    local start = neap.clock()
    for _ = 1, FRAMES do
        glow = play()
    end
    local us = (neap.clock() - start) * 1e6 / FRAMES
    local gain = previous_us and (", %.1f times as fast"):format(previous_us / us) or ""
    print(("%s: %.1f us per frame%s; brightness %.4f"):format(name, us, gain, glow:mean():item()))

    -- Loops keep their advisories, so those of earlier versions are left out by their lines.
    local source = debug.getinfo(version, "S")
    for _, advisory in ipairs(p and p:advisories() or neap.advisories()) do
        if p or advisory.line > source.linedefined then
            print(advisory)
        end
    end
    print("")
    return us
end

local us = try("1. One element at a time", by_element)
us = try("2. One operation at a time", by_operation, us)
us = try("3. One pipeline", by_pipeline, us)
try("4. Into the same tensor", in_place, us)
