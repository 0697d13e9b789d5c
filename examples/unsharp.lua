-- Sharpens a photo with an unsharp mask. Without a photo, it paints one.
--
--     neap run examples/unsharp.lua [PHOTO [OUTPUT]]
local neap = require "neap"

---@param type neap.Type
---@param channels integer
---@return neap.Pipeline
local function compile_unsharp(type, channels)
    local g = neap.graph()
    local image = g:input("image", type, { "H", "W", channels })
    local amount = g:param("amount", 1.5)
    if channels == 2 or channels == 4 then -- alpha stays as it is
        amount = amount * (channels == 2 and { 1, 0 } or { 1, 1, 1, 0 })
    end
    local x = image:cast("f32")
    local soft = neap.gaussian_blur(x, { sigma = 2 })
    g:output("sharp", (x + (x - soft) * amount):cast(type, { rounding = "nearest" }))
    return g:compile()
end

---Mountains at dusk, a little out of focus.
---@param height integer
---@param width integer
---@return neap.Tensor
local function paint_landscape(height, width)
    local g = neap.graph()
    local point = g:coordinates({ height, width }, { order = "xy" }) / height
    local x, y = point:slice("0, :, 0:1"), point:slice(":, 0:1, 1:2") -- a row and a column

    local colour = neap.lerp({ 0.13, 0.2, 0.45 }, { 1, 0.66, 0.42 }, neap.smoothstep(-0.1, 0.6, y))
    local from_sun = (point - { 1.15, 0.38 }):length({ keepdims = true })
    local sunlight = neap.smoothstep(0.072, 0.07, from_sun) + 0.5 * (-7 * from_sun):exp()
    colour = neap.lerp(colour, { 1, 0.95, 0.78 }, sunlight:min(1))

    local rock = (point * 30):noise({ octaves = 3 }):unsqueeze(-1)
    for ridge = 1, 5 do
        local relief = (x * (3.5 - ridge / 2) + 0.37 * ridge):noise({ seed = ridge, octaves = 7 })
        local depth = y - (0.38 + 0.1 * ridge + 0.13 * relief:unsqueeze(-1))
        local near = neap.lerp({ 0.66, 0.42, 0.48 }, { 0.06, 0.08, 0.18 }, (ridge - 1) / 4)
        local misty = neap.lerp(near * (1 + 0.07 * rock), { 0.85, 0.55, 0.5 }, depth * 0.9)
        colour = neap.lerp(colour, misty, neap.smoothstep(0, 1.5 / height, depth))
    end
    g:output("picture", colour:gaussian_blur(1.2):from_float("u8"))
    return g:compile():run().picture
end

---@param run fun()
---@return number seconds
local function median_time(run)
    local times = {}
    for i = 1, 9 do
        local start = neap.clock()
        run()
        times[i] = neap.clock() - start
    end
    table.sort(times)
    return times[5]
end

local photo_path, output_path = arg[1], arg[2] or "sharp.png"
if not photo_path then
    photo_path = "landscape.png"
    neap.write(photo_path, paint_landscape(720, 1280))
end
local photo = neap.read(photo_path)
if #photo.shape ~= 3 or (photo.type ~= "u8" and photo.type ~= "u16") then
    error(photo_path .. " does not hold an image of u8 or u16, as [H, W, C]", 0)
end
local height, width, channels = table.unpack(photo.shape)

local p = compile_unsharp(photo.type, channels)
local inputs = { image = photo }
local outputs = p:run(inputs)
neap.write(output_path, outputs.sharp)

-- A run into the same outputs has nothing left to plan or allocate.
local seconds = median_time(function() p:run(inputs, outputs) end)
local stats = p:stats()
print(("Sharpened %s (%d x %d) into %s"):format(photo_path, width, height, output_path))
local path = ("%s on %d thread%s"):format(stats.isa, stats.threads, stats.threads > 1 and "s" or "")
path = stats.device == "cpu" and path or stats.device
print(("A warm run takes %.2f ms, with %s"):format(seconds * 1000, path))
local advisories = p:advisories()
for _, advisory in ipairs(advisories) do
    print(advisory)
end
if #advisories == 0 then
    print("No advisories")
end
