-- Runs each example, and compares a hash of all that it writes with the one in hashes.txt.
--
--     neap run tests/cross/hashes.lua FOLDER [--record]
--
-- FOLDER keeps the published photo and speech as .npy, for builds that cannot read media.
local neap = require "neap"

local folder, records = assert(arg[1], "usage: hashes.lua FOLDER [--record]"), arg[2] == "--record"
local here = arg[0]:match("^(.*)[/\\]")
local examples, data = here .. "/../../examples/", os.getenv("NEAP_TEST_DATA") or here .. "/../../../shared"

local hash = 0

---@param bytes string
local function take_in(bytes)
    bytes = bytes .. ("\0"):rep(8 - #bytes % 8)
    for at = 1, #bytes, 8 do
        hash = (hash ~ string.unpack("<i8", bytes, at)) * 0x100000001b3
        hash = hash ~ hash >> 29
    end
end

---@param path string
---@return string?
local function contents_of(path)
    local file <close> = io.open(path, "rb")
    return file and file:read("a")
end

---Values from 0 to 1, which integer arithmetic makes the same everywhere.
---@param ... integer
---@return neap.Tensor
local function random(...)
    return neap.coordinates({ ... }):hash(7, { axis = -1 })
end

---@param name string
---@return neap.Tensor?
local function published(name)
    local copy = ("%s/%s.npy"):format(folder, name)
    if not contents_of(copy) and contents_of(data .. "/media/" .. name) then
        neap.write(copy, (neap.read(data .. "/media/" .. name)))
    end
    return contents_of(copy) and neap.read(copy) or nil
end

---Runs a script that reads `input` whatever the path, and whose writes go into the hash.
---@param source string
---@param input neap.Tensor?
---@param arguments string[]
---@param print function?
local function run_script(source, input, arguments, print)
    local module = setmetatable({
        read = function() return input, { rate = 16000 } end,
        write = function(_, tensor) take_in(tensor:bytes()) end,
    }, { __index = neap })
    local globals = { require = function() return module end, arg = arguments, print = print or function() end }
    assert(load(source, "=example", "t", setmetatable(globals, { __index = _G })))()
end

---@param name string
---@return string
local function source_of(name)
    return (assert(contents_of(examples .. name)))
end

local photo = random(90, 131, 3):from_float("u8")

---@param script string
---@param model string
---@param file string
---@return boolean? skipped
local function run_on_published(script, model, file)
    local input = published(file)
    if not input then
        return true
    end
    run_script(source_of(script), input, { ("%s/models/%s.onnx"):format(data, model), file })
end

local function play_game()
    local scripts = examples .. "game/scripts/"
    local module = setmetatable({ load = function(name) return neap.load(scripts .. name) end }, { __index = neap })
    local hooks = assert(loadfile(scripts .. "game.lua"))(module, {})
    local world = { life = random(100000, 1) - 0.5, lure = random(2) }
    for name, width in pairs({ position = 2, velocity = 2, colour = 3 }) do
        world[name], world["fly_" .. name] = random(100000, width), random(9, width)
    end
    local frame = { light = random(540, 960, 3), screen = neap.zeros({ 540, 960, 3 }, "u8") }
    hooks.update(world)
    hooks.present(frame)
    for _, tensor in ipairs({ world.fly_position, world.position, world.colour, frame.screen }) do
        take_in(tensor:bytes())
    end
end

---Each gives true if it lacks the published data.
---@type table<string, fun(): boolean?>
local runs = {
    ["unsharp.lua"] = function() run_script(source_of("unsharp.lua"), photo, { "photo" }) end,
    ["bake_texture.lua"] = function() run_script(source_of("bake_texture.lua"), photo, { "photo" }) end,
    ["faces.lua"] = function() return run_on_published("faces.lua", "face-detector", "astronaut.png") end,
    ["denoise.lua"] = function() return run_on_published("denoise.lua", "speech-denoiser", "speech-noisy.wav") end,
    ["game"] = play_game,
    ["unsharp.yaml"] = function()
        take_in(neap.load(examples .. "unsharp.yaml"):compile():run({ image = photo }).sharp:bytes())
    end,
    ["effects.yaml"] = function()
        local p = neap.load(examples .. "effects.yaml"):compile()
        for _, frames in ipairs({ 12001, 64, 500 }) do
            take_in(p:run({ dry = random(frames, 2) - 0.5 }).wet:bytes())
        end
    end,
    ["sharpen.c"] = function()
        local text = source_of("sharpen.c"):match('text%[%] = "(.-)";'):gsub('\\n"%s*"', "\n"):gsub("\\n", "")
        take_in(neap.parse(text):compile():run({ image = photo }).sharp:bytes())
    end,
    ["speed_up.lua"] = function()
        local shorter = source_of("speed_up.lua"):gsub("= 128, 64,", "= 24, 5,"):gsub("%%%.4f", "%%a")
        run_script(shorter, nil, {}, function(line)
            local brightness = tonumber(tostring(line):match("brightness (.*)"))
            if brightness then
                take_in(string.pack("<d", brightness))
            end
        end)
    end,
}

local names, lines, counts = {}, {}, { passed = 0, failed = 0, skipped = 0 }
for name in pairs(runs) do
    names[#names + 1] = name
end
table.sort(names)
local recorded = contents_of(here .. "/hashes.txt") or ""
for i, name in ipairs(names) do
    hash = 0
    local skipped = runs[name]()
    lines[i] = ("%016x  %s"):format(hash, name)
    local outcome = skipped and "skipped" or (records or recorded:find(lines[i], 1, true)) and "passed" or "failed"
    counts[outcome] = counts[outcome] + 1
    if outcome == "failed" then
        print(lines[i] .. " is not the recorded hash")
    end
end
if records then
    assert(counts.skipped == 0, "recording needs the published data")
    assert(assert(io.open(here .. "/hashes.txt", "wb")):write(table.concat(lines, "\n"), "\n"):close())
end
print(("%d passed, %d failed, %d skipped"):format(counts.passed, counts.failed, counts.skipped))
os.exit(counts.failed == 0, true)
