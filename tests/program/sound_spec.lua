local program = require "program"
local succeeds, fails = program.succeeds, program.fails

---@param name string a WAV file of 16-bit samples
---@return integer[] samples
---@return integer channels
---@return integer rate
local function read_wav(name)
    local bytes = assert(program.read(name))
    local channels, rate = string.unpack("<I2I4", bytes, bytes:find("fmt ", 1, true) + 10)
    local data = string.unpack("<s4", bytes, bytes:find("data", 1, true) + 4)
    local samples = {}
    for at = 1, #data, 2 do
        samples[#samples + 1] = string.unpack("<i2", data, at)
    end
    return samples, channels, rate
end

---@param count integer
---@return integer[]
local function ramp(count)
    local samples = {}
    for i = 1, count do
        samples[i] = i * 37 % 2001 - 1000
    end
    return samples
end

---@param name string
---@param shape string of the input `x`
---@param expression string
local function write_graph(name, shape, expression)
    local text = "inputs: {x: {type: f32, shape: %s}}\nnodes:\n  y: %s\noutputs: [y]"
    program.write(name, text:format(shape, expression))
end

before_each(function()
    program.enter()
    program.samples()
    program.write("stereo.wav", program.wav({ 1, 2, 3, 4, 5, 6 }, 2, 22050))
    program.write("mono.wav", program.wav({ 10, 20, 30, 40, 50 }, 1, 8000))
    write_graph("double.yaml", "[N, C]", "x * 2")
    program.write("total.yaml", [[
inputs:
  x: {type: f32, shape: [N]}
state:
  before: {type: f32, shape: [], init: 0, next: after}
nodes:
  y: cum_sum(x, 0) + before
  after: before + sum(x)
outputs: [y, after]
]])
end)
after_each(program.leave)

describe("sound files", function()
    it("carry their rate to the output", function()
        succeeds("neap run double.yaml -i stereo.wav -o out.wav --encoding i16")
        assert.same({ { 2, 4, 6, 8, 10, 12 }, 2, 22050 }, { read_wav("out.wav") })
        succeeds("neap run scale.yaml -i mono.wav -o out.flac --rate 16000")
        succeeds("neap run double.yaml -i out.flac -o out.wav --encoding i16")
        assert.same({ { 40, 80, 120, 160, 200 }, 1, 16000 }, { read_wav("out.wav") })
    end)

    it("get a warning if the graph seems to resample", function()
        write_graph("up.yaml", "[N]", "resample(x, 8000, 16000)")
        local run = "neap run up.yaml -i mono.wav -o out.wav"
        assert.matches("10 frames for 5; .* with %-%-rate", succeeds(run).err)
        assert.matches("4 frames for 2; .* seam", succeeds(run .. " --rate 16000 --block 2").err)
        assert.equal("", succeeds(run .. " --rate 16000").err)
    end)

    it("need a rate that is clear, and channels that fit", function()
        program.write("other.wav", program.wav({ 1, 2, 3, 4, 5 }, 1, 11025))
        for _, block in ipairs({ "", " --block 2" }) do
            fails("neap run scale.yaml -i x.npy -o out.wav" .. block, 1, "--rate")
            fails("neap run pair.yaml -i a=mono.wav -i b=other.wav -o gap=out.wav" .. block, 1, "8000 and 11025")
            fails("neap run scale.yaml -i stereo.wav -o out.wav" .. block, 1, "2 channels, but 'x' takes f32[N]")
            fails("neap run scale.yaml -i mono.wav -o out.wav --encoding i7" .. block, 1, "i7")
        end
        assert.is_nil(program.read("out.wav"))
    end)

    it("start from the initial state in each file of a batch", function()
        program.write("in/a.wav", program.wav({ 1, 2, 3 }, 1, 8000))
        program.write("in/b.wav", program.wav({ 5, 5 }, 1, 9000))
        for _, block in ipairs({ "", " --block 2" }) do
            succeeds("rm -rf out; neap run total.yaml -i 'in/*.wav' -o 'y=out/{stem}.wav' --encoding i16" .. block)
            assert.same({ { 1, 3, 6 }, 1, 8000 }, { read_wav("out/a.wav") })
            assert.same({ { 5, 10 }, 1, 9000 }, { read_wav("out/b.wav") })
        end
    end)
end)

describe("neap run --block", function()
    it("gives the bytes of one whole run", function()
        program.write("in.wav", program.wav(ramp(1000), 1, 48000))
        local command = "neap run total.yaml -i in.wav -o y=%s.wav -o y=%s.npy -o after=%s.safetensors "
        succeeds(command:format("whole", "whole", "whole"))
        for _, block in ipairs({ 1, 7, 250, 1000, 4096 }) do
            succeeds(command:format("cut", "cut", "cut") .. "--block " .. block)
            for _, extension in ipairs({ ".wav", ".npy", ".safetensors" }) do
                assert.equal(program.read("whole" .. extension), program.read("cut" .. extension))
            end
        end
        local report = program.json("neap run total.yaml -i in.wav -o y=cut.wav --block 7")
        assert.same({ 1000 }, report.outputs.y.shape)
    end)

    it("needs less memory than the file", function()
        local second = program.wav(ramp(8000), 1, 8000)
        local samples = second:sub(45):rep(100)
        program.write("in.wav", "RIFF" .. string.pack("<s4", second:sub(9, 40) .. string.pack("<s4", samples)))
        local command = "neap run scale.yaml -i in.wav -o in.wav -p 1 --encoding i16 --memory-limit 1M"
        fails(command, 1, "memory limit")
        succeeds(command .. " --block 512")
        assert.is_true(assert(program.read("in.wav")):sub(-#samples) == samples)
    end)

    it("cuts every input with the same first axis, and no other", function()
        local report = program.json("neap run pair.yaml -i a=x.npy -i b=b.npy --block 2")
        assert.same({ 11, 22, 33 }, report.outputs.total.values)
        program.write("g.yaml", [[
inputs: {table: {type: f32, shape: [M]}, x: {type: f32, shape: [N]}}
nodes:
  y: x * sum(table)
outputs: [y]
]])
        succeeds("neap run g.yaml -i x=mono.wav -i table=x.npy -o out.wav --encoding i16 --block 2")
        assert.same({ 60, 120, 180, 240, 300 }, (read_wav("out.wav")))
    end)

    it("fills up the last block for a graph of fixed size", function()
        write_graph("g.yaml", "[2, 1]", "x + sum(x)")
        succeeds("neap run g.yaml -i mono.wav -o out.wav --encoding i16 --block 2")
        assert.same({ 40, 50, 100, 110, 100 }, (read_wav("out.wav")))
        fails("neap run g.yaml -i mono.wav --block 3", 1, "must be f32[2, 1]")
    end)

    it("takes an empty file", function()
        program.write("in.wav", program.wav({}, 2, 8000))
        succeeds("neap run double.yaml -i in.wav -o out.wav --block 4")
        assert.same({ {}, 2, 8000 }, { read_wav("out.wav") })
    end)

    it("leaves the old output when it fails on the way", function()
        program.write("out.wav", "old")
        program.write("cut.wav", program.wav(ramp(5000), 1, 8000):sub(1, 6000))
        fails("neap run scale.yaml -i cut.wav -o out.wav --block 100", 1, "cut.wav")
        fails("neap run pair.yaml -i a=mono.wav -i b=x.npy -o gap=out.wav --block 2", 1, "'b' ends after 3 frames")
        fails("neap run pair.yaml -i a=mono.wav -o gap=out.wav --block 2", 1, "input 'b' is missing")
        assert.equal("old", program.read("out.wav"))
        assert.equal("", succeeds("find . -name '.neap*'").out)
    end)

    it("refuses wrong usage", function()
        fails("neap run scale.yaml -i mono.wav --block 0", 2, "--block takes")
        fails("neap run scale.yaml -i mono.wav --align", 2, "--align needs --block")
        fails("neap bench scale.yaml -i mono.wav --block 4", 2, "does not take --block")
    end)
end)

describe("latency", function()
    before_each(function()
        write_graph("inner.yaml", "[4]", "x * 2")
        for name, size in pairs({ open = "N", fixed = 2 }) do
            write_graph(name .. ".yaml", ("[%s]"):format(size), "blocks(x, inner, 4)\ngraphs: {inner: inner.yaml}")
        end
    end)

    it("stays in the output, and is reported", function()
        for _, block in ipairs({ "", " --block 2" }) do
            local outcome = succeeds("neap run open.yaml -i mono.wav -o out.wav --encoding i16" .. block)
            assert.matches("lag by 3 frames", outcome.err)
            assert.same({ 0, 0, 0, 20, 40 }, (read_wav("out.wav")))
        end
        assert.matches("\nlatency: 3 frames\n", succeeds("neap check open.yaml").out)
        assert.equal(3, program.json("neap check open.yaml").latency)
    end)

    it("goes with --align", function()
        for block, graph in pairs({ [1] = "open", [2] = "fixed", [5] = "open", [64] = "open" }) do
            local run = ("%s.yaml --block %d"):format(graph, block)
            assert.equal("", succeeds("neap run -i mono.wav -o out.wav --encoding i16 --align " .. run).err)
            assert.same({ 20, 40, 60, 80, 100 }, (read_wav("out.wav")))
        end
    end)
end)

describe("neap check", function()
    it("lists the state", function()
        assert.matches("\nstate:\n  before: f32%[%]\n", succeeds("neap check total.yaml").out)
        local report = program.json("neap check total.yaml")
        assert.same({ { { name = "before", types = { "f32" }, shape = {} } }, 0 }, { report.state, report.latency })
    end)
end)
