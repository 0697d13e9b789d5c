-- Runs the neap program in a scratch folder, as a user would.
local json = require "dkjson"

local program = { path = assert(os.getenv("NEAP_PROGRAM"), "NEAP_PROGRAM is not set") }
local folder

---@param word string
---@return string
local function quote(word)
    return "'" .. word:gsub("'", [['\'']]) .. "'"
end

function program.enter()
    local pipe <close> = assert(io.popen("mktemp -d"))
    folder = pipe:read("l")
end

function program.leave()
    assert(os.execute("rm -rf " .. quote(folder)))
end

---@param name string
---@return string? contents nil where there is no such file
function program.read(name)
    local file <close> = io.open(folder .. "/" .. name, "rb")
    return file and file:read("a")
end

---@param name string
---@param contents string
function program.write(name, contents)
    local path = folder .. "/" .. name
    assert(os.execute("mkdir -p " .. quote(path:match("(.*)/"))))
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(contents))
end

---@class Outcome
---@field status integer
---@field out string
---@field err string

---Runs a shell command, in which `neap` is the program and none of the user's settings apply.
---@param command string
---@return Outcome
function program.shell(command)
    local template = [[cd %s && unset NEAP_THREADS NEAP_ISA NEAP_JIT NEAP_FUSION NEAP_DEVICE &&
        export NEAP_TUNING=off PATH=%s:"$PATH" && (%s) 2>.stderr]]
    local bin = program.path:match("(.*)/")
    local pipe = assert(io.popen(template:format(quote(folder), quote(bin), command)))
    local out = pipe:read("a")
    local _, _, status = pipe:close()
    return { status = status, out = out, err = program.read(".stderr") }
end

---@param command string
---@return Outcome
function program.succeeds(command)
    local outcome = program.shell(command)
    assert(outcome.status == 0, ("exit status %d: %s"):format(outcome.status, outcome.err))
    return outcome
end

---@param command string
---@param status integer
---@param words string expected on standard error
---@return Outcome
function program.fails(command, status, words)
    local outcome = program.shell(command)
    assert(
        outcome.status == status and outcome.err:find(words, 1, true),
        ("%s\nexpected %d and '%s', got %d: %s"):format(command, status, words, outcome.status, outcome.err)
    )
    return outcome
end

---@param text string one JSON value, in UTF-8
---@return table
function program.decode(text)
    assert(utf8.len(text) and not text:find("%c."), "not one line of UTF-8")
    local value, position, problem = json.decode(text)
    assert(not problem and position == #text, problem or "text follows the value")
    return value --[[@as table]]
end

---@param command string
---@return table
function program.json(command)
    return program.decode(program.succeeds(command .. " --json").out)
end

---The file that NumPy saves for a list of f32.
---@param values number[]
---@return string
function program.npy(values)
    local header = ("{'descr': '<f4', 'fortran_order': False, 'shape': (%d,), }"):format(#values)
    local data = string.pack("<" .. ("f"):rep(#values), table.unpack(values))
    return "\x93NUMPY\1\0" .. string.pack("<s2", header .. (" "):rep(117 - #header) .. "\n") .. data
end

---A WAV file of 16-bit samples.
---@param samples integer[] interleaved
---@param channels integer
---@param rate integer
---@return string
function program.wav(samples, channels, rate)
    local data = {}
    for i, sample in ipairs(samples) do
        data[i] = string.pack("<i2", sample)
    end
    local format = string.pack("<I2I2I4I4I2I2", 1, channels, rate, rate * channels * 2, channels * 2, 16)
    return "RIFF" .. string.pack("<s4", "WAVEfmt " .. string.pack("<s4c4s4", format, "data", table.concat(data)))
end

---Saves a 4 x 5 picture in which every sample is 10.
---@param name string
---@param channels integer
function program.picture(name, channels)
    program.write(name, "")
    program.write("picture.lua", [[
    local neap = require "neap"
    neap.write(arg[1], neap.full({ 4, 5, math.tointeger(arg[2]) }, 10, "u8"))
  ]])
    program.succeeds(("neap run picture.lua %s %d"):format(quote(name), channels))
end

---Saves the graphs that most specs use, and an input for them.
function program.samples()
    program.write("scale.yaml", [[
inputs:
  x: {type: f32, shape: [N]}
params:
  gain: {default: 2, min: -10, max: 10, description: How much louder}
nodes:
  y: x * gain
outputs: [y]
]])
    program.write("pair.yaml", [[
inputs:
  a: {type: f32, shape: [N]}
  b: {type: f32, shape: [N]}
nodes:
  total: a + b
  gap: a - b
outputs: [total, gap]
]])
    program.write("invert.yaml", [[
inputs:
  image: {type: u8, shape: [H, W, 3]}
nodes:
  negative: cast(255 - cast(image, f32), u8)
outputs: [negative]
]])
    program.write("x.npy", program.npy({ 1, 2, 3 }))
    program.write("b.npy", program.npy({ 10, 20, 30 }))
end

return program
