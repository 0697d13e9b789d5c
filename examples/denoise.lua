-- Takes the noise out of speech, ten milliseconds at a time, as a voice chat would.
--
--     neap run examples/denoise.lua MODEL.onnx NOISY.wav [CLEAN.wav]
--
-- MODEL is the streaming form of Xiaobin Rong's GTCRN. It takes one spectrum and three caches, and
-- gives the same back.
local neap = require "neap"

local RATE, SIZE, HOP, BLOCK = 16000, 512, 256, 160

---From one frame to its cleaned and windowed self. The model's caches become state.
---@param model neap.Graph
---@return neap.Graph
local function frame_graph(model)
    local g = neap.graph()
    local window = g:hann_window(SIZE):sqrt()
    local spectrum = (g:input("frame", "f32", { SIZE }) * window):rfft()

    local inputs, caches = { mix = spectrum:reshape({ 1, -1, 1, 2 }) }, {}
    for _, input in ipairs(model:inputs()) do
        if input.name ~= "mix" then
            inputs[input.name] = g:state(input.name, neap.zeros(input.shape))
            caches[#caches + 1] = input.name
        end
    end
    local results = g:call(model, inputs)
    for _, name in ipairs(caches) do
        g:update(inputs[name], results[name .. "_out"])
    end

    g:output("clean", results.enh:reshape({ -1, 2 }):irfft() * window)
    return g
end

---@param model neap.Graph
---@return neap.Pipeline
local function compile_denoiser(model)
    local g = neap.graph()
    local noisy = g:input("noisy", "f32", { "N" })
    g:output("clean", noisy:blocks({ graph = frame_graph(model), size = SIZE, hop = HOP }))
    local p = g:compile({ threads = 1, replan = false })
    p:prepare({ noisy = { BLOCK } })
    return p
end

---Streams the speech and then silence, until all of it has come out again.
---@param p neap.Pipeline
---@param speech neap.Tensor
---@return neap.Tensor
local function denoise(p, speech)
    local frames, latency = speech.shape[1], p:stats().latency
    local count = (frames + latency + BLOCK - 1) // BLOCK
    local stream, bytes = speech:pad({ 0, count * BLOCK - frames }):bytes(), 4 * BLOCK
    local inputs, outputs, pieces = {}, {}, {}
    for i = 1, count do
        inputs.noisy = neap.from_bytes(stream:sub((i - 1) * bytes + 1, i * bytes), "f32", BLOCK)
        pieces[i] = p:run(inputs, outputs).clean:bytes()
    end
    local clean = neap.from_bytes(table.concat(pieces), "f32", count * BLOCK)
    return clean:slice(("%d:%d"):format(latency, latency + frames))
end

if #arg < 2 then
    io.stderr:write("usage: neap run examples/denoise.lua MODEL.onnx NOISY.wav [CLEAN.wav]\n")
    os.exit(2, true)
end
local output = arg[3] or "clean.wav"
local sound, facts = neap.read(arg[2])
assert(facts.rate, arg[2] .. " is not sound")
local speech = sound:mean(1):resample(facts.rate, RATE)

local p = compile_denoiser(neap.load(arg[1]))
local start = os.clock()
local clean = denoise(p, speech)
local seconds = os.clock() - start
neap.write(output, clean, { rate = RATE })
local duration = speech.shape[1] / RATE
print(("Cleaned %.1f s of speech in %.2f s, into %s"):format(duration, seconds, output))
print(("The latency is %d frames"):format(p:stats().latency))
