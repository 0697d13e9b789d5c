local program = require "program"

local SOURCE = assert(io.popen("cd ../.. && pwd")):read("l")
local DATA = os.getenv("NEAP_TEST_DATA") or SOURCE .. "/../shared"
local EFFECTS = ("'%s/examples/effects.yaml'"):format(SOURCE)

---Prints how far the first file is from the second, in decibels, and then its rate and shape.
local COMPARE = [[
    local neap = require "neap"
    local got, facts = neap.read(arg[1])
    local wanted = neap.read(arg[2])
    local ratio = (wanted ^ 2):sum() / ((got - wanted) ^ 2):sum()
    print(10 * math.log(ratio:item(), 10), facts.rate, table.unpack(got.shape))]]

describe("the audio examples", function()
    before_each(program.enter)
    after_each(program.leave)

    it("echo a click from a C callback", function()
        program.write("click.lua", [[
            local neap = require "neap"
            local click = neap.zeros({ 8000, 1 })
            click:set(100, 0, 0.1)
            neap.write("click.flac", click, { rate = 16000 })]])
        program.write("peaks.lua", [[
            local loudness = require("neap").read("wet.wav"):abs():reshape({ 8, 1000 }):reduce_max(1)
            for _, peak in ipairs(loudness:totable()) do
                io.write(peak > 1e-3 and "|" or ".")
            end]])
        local command = "neap run click.lua && audio_callback %s wet.wav click.flac"
        assert.matches(" 0 allocations", program.succeeds(command:format(EFFECTS)).out)
        assert.equal("|...|...", program.succeeds("neap run peaks.lua").out)
    end)

    it("play notes of their own, and name a missing file", function()
        program.succeeds(("audio_callback %s notes.flac"):format(EFFECTS))
        program.write("compare.lua", COMPARE)
        assert.equal("inf\t48000\t96000\t2\n", program.succeeds("neap run compare.lua notes.flac notes.flac").out)
        program.fails(("audio_callback %s wet.wav absent.wav"):format(EFFECTS), 1, "absent.wav")
        assert.is_nil(program.read("wet.wav"))
    end)

    local model = io.open(DATA .. "/models/speech-denoiser.onnx")
    local it_with_data = model and model:close() and it or pending
    it_with_data("denoise speech as the published model does", function()
        program.write("compare.lua", COMPARE)
        local command = [[neap run '%s/examples/denoise.lua' "$D/models/speech-denoiser.onnx" \
            "$D/media/speech-noisy.wav" && neap run compare.lua clean.wav "$D/media/speech-denoised.wav"]]
        local out = program.succeeds(("D='%s' && "):format(DATA) .. command:format(SOURCE)).out
        assert.matches("latency is 511 frames", out)
        assert.is_true(tonumber(out:match("(%S+)\t16000\t156302\t1\n$")) > 60)
    end)
end)
