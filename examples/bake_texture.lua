-- Bakes a tiling height map into a normal map and its mip chain, as PREFIX-0.png, PREFIX-1.png and
-- so on, down to one pixel. Without a height map, it makes one.
--
--     neap run examples/bake_texture.lua [HEIGHTS [PREFIX]]
local neap = require "neap"

local DEPTH = 0.03 -- from black to white, as a fraction of the texture's width

---Rough paving stones that tile.
---@param size integer
---@return neap.Tensor
local function make_heights(size)
    local g = neap.graph()
    local point = g:coordinates({ size, size }, { normalized = true })
    local y, x = point:channels()
    local row = y * 6 + 0.05 * (point * 9):noise({ seed = 1, period = 9 })
    local column = x * 4 + row:floor() / 2 + 0.04 * (point * 9):noise({ seed = 2, period = 9 })
    local from_joint = neap.min(0.5 - (row:fract() - 0.5):abs(),
        1.5 * (0.5 - (column:fract() - 0.5):abs()))
    local grain = (point * 12):noise({ period = 12, octaves = 5 })
    local heights = 0.2 + 0.5 * neap.smoothstep(0.02, 0.16, from_joint) + 0.15 * grain
    g:output("heights", heights:unsqueeze(-1):from_float("u16"))
    return g:compile():run().heights
end

---One graph gives every level, as the outputs "0", "1" and so on.
---@param map neap.Tensor
---@return neap.Pipeline
local function compile_baker(map)
    local height, width = table.unpack(map.shape)
    local g = neap.graph()
    local heights = g:input("heights", map.type, map.shape):to_float():to_channels(1)
    local normals = heights:normal_map(g:param("depth", DEPTH) * width, { border = "wrap" })
    for level = 0, math.maxinteger do
        -- Averaging shortens normals. Each level is stored at unit length, but the next one
        -- averages the short ones, so that every level is the mean of the first.
        g:output(tostring(level), (normals:normalize() * 0.5 + 0.5):from_float("u8"))
        if height <= 1 and width <= 1 then
            break
        end
        height, width = math.max(height // 2, 1), math.max(width // 2, 1)
        normals = normals:resize_image({ height, width }, "box")
    end
    return g:compile()
end

local map = arg[1] and neap.read(arg[1]) or make_heights(512)
local prefix = arg[2] or "normals"

local p = compile_baker(map)
local levels = p:run({ heights = map })
for _, output in ipairs(p:outputs()) do
    local path, level = ("%s-%s.png"):format(prefix, output.name), levels[output.name]
    neap.write(path, level)
    print(("%s is %d x %d"):format(path, level.shape[2], level.shape[1]))
end
for _, advisory in ipairs(p:advisories()) do
    print(advisory)
end
