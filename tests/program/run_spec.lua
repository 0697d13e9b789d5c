local program = require "program"
local succeeds, fails, npy = program.succeeds, program.fails, program.npy

---An ONNX model that negates a list of f32.
local function negation(input, output)
    local function field(number, bytes)
        return string.pack("Bs1", number << 3 | 2, bytes)
    end
    local function list(name)
        return field(1, name) .. field(2, field(1, "\8\1" .. field(2, field(1, field(2, "N")))))
    end
    local node = field(1, input) .. field(2, output) .. field(4, "Neg")
    local graph = field(1, node) .. field(11, list(input)) .. field(12, list(output))
    return "\8\8" .. field(7, graph) .. field(8, "\16\17")
end

describe("neap run GRAPH", function()
    before_each(function()
        program.enter()
        program.samples()
    end)
    after_each(program.leave)

    it("reads and writes files, with or without names", function()
        local outcome = succeeds("neap run scale.yaml -i x=x.npy -o y=y.npy -p gain=-0.5")
        assert.equal("", outcome.out)
        assert.equal(npy({ -0.5, -1, -1.5 }), program.read("y.npy"))
        succeeds("neap run -p 3 -o y.npy scale.yaml -i x.npy --isa scalar")
        assert.equal(npy({ 3, 6, 9 }), program.read("y.npy"))
    end)

    it("prints an output that has no file", function()
        local out = succeeds("neap run pair.yaml -i a=x.npy -i b=b.npy -o gap=gap.npy").out
        assert.matches("^total = f32%[3%].*11, 22, 33", out)
        assert.not_matches("gap", out)
    end)

    it("prints JSON", function()
        program.write("x.npy", npy({ 0.1, 1 / 0, 0 / 0 }))
        local outputs = program.json("neap run pair.yaml -i a=x.npy -i b=x.npy -o 'gap=\255\"\n.npy'").outputs
        assert.same({ type = "f32", shape = { 3 }, values = { 0.2, "inf", "nan" } }, outputs.total)
        assert.equal('\u{fffd}"\n.npy', outputs.gap.file)
    end)

    it("takes any name that ONNX allows", function()
        program.write("m.onnx", negation("/in:0=a", 'é"/out=1'))
        succeeds([[neap run m.onnx -i /in:0=a=x.npy -o 'é"/out=1=y=2.npy' --threads 1]])
        assert.equal(npy({ -1, -2, -3 }), program.read("y=2.npy"))
        assert.same({ 1, 2, 3 }, program.json("neap run m.onnx -i y=2.npy").outputs['é"/out=1'].values)
    end)

    it("takes numbers, booleans, lists and files as params", function()
        program.write("p.yaml", [[
params:
  grid: {default: [[0, 0], [0, 0] ]}
  row: {default: [0, 0, 0]}
  flag: {default: false, type: bool}
  big: {default: 0, type: i64}
outputs: [grid, row, flag, big]
]])
        local outputs = program.json(
            "neap run p.yaml -p 'grid=[ [1, 2.5],[-3, 1e3] ]' -p row=b.npy -p flag=true -p big=4294967297"
        ).outputs
        assert.same({ { 1, 2.5 }, { -3, 1000 } }, outputs.grid.values)
        assert.same({ 10, 20, 30 }, outputs.row.values)
        assert.same({ true, 4294967297 }, { outputs.flag.values, outputs.big.values })
        for _, bad in ipairs({ "1,5", "[1, 2", "[1 2]", "loud", ("["):rep(5000) }) do
            fails(("neap run p.yaml -p 'row=%s'"):format(bad), 1, "param 'row' takes")
        end
        fails("neap run p.yaml -p 'row=[1, 2]'", 1, "row")
        fails("neap run scale.yaml -i x.npy -p gain=11", 1, "gain")
    end)

    it("reads and writes .safetensors", function()
        program.write("copy.yaml", "inputs: {a: {type: f32, shape: [3]}, b: {type: f32, shape: [3]}}\noutputs: [a, b]")
        succeeds("neap run copy.yaml -i a=x.npy -i b=b.npy -o all.safetensors -o b=one.safetensors")
        succeeds("neap run copy.yaml -i all.safetensors -o a=two.safetensors -o b=./two.safetensors")
        assert.equal(program.read("all.safetensors"), program.read("two.safetensors"))
        assert.same({ 11, 22, 33 }, program.json("neap run pair.yaml -i all.safetensors").outputs.total.values)
        local outputs = program.json("neap run pair.yaml -i all.safetensors -i a=one.safetensors").outputs
        assert.same({ 20, 40, 60 }, outputs.total.values)
        fails("neap run scale.yaml -i all.safetensors", 1, "no tensor named 'x'")
    end)

    it("names what is wrong with the inputs", function()
        fails("neap run absent.yaml", 1, "absent.yaml")
        fails("neap run scale.yaml -i absent.npy", 1, "absent.npy")
        fails("neap run pair.yaml -i a=x.npy", 1, "input 'b' is missing")
        fails("neap run pair.yaml -i x.npy", 1, "-i a=x.npy")
        fails("neap run pair.yaml -i a=x.npy -i a=b.npy", 1, "twice")
        fails("neap run scale.yaml -i x.npy -p gian=1", 1, "did you mean 'gain'")
        fails("neap run scale.yaml -i x.npy -o z=y.npy", 1, "'z'")
        program.write("bad.yaml", "inputs: {x: {type: f32, shape: [3]}}\nnodes:\n  y: sqroot(x)\noutputs: [y]")
        assert.matches("^bad.yaml:3:", fails("neap run bad.yaml -i x.npy", 1, "sqroot").err)
    end)

    it("says when a photo has other channels than the graph wants", function()
        program.picture("grey.png", 1)
        program.picture("rgba.png", 4)
        assert.matches("to_channels%(x, 3%)", fails("neap run invert.yaml -i grey.png", 1, "is grey").err)
        fails("neap run invert.yaml -i rgba.png", 1, "rgba.png: the image is RGBA, with 4 channels")
        program.write("flat.yaml", "inputs: {x: {type: u8, shape: [H, W]}}\noutputs: [x]")
        assert.same({ 4, 5 }, program.json("neap run flat.yaml -i grey.png").outputs.x.shape)
    end)

    it("leaves every output as it was when one cannot be written", function()
        program.write("old/kept.npy", "old")
        program.write("folder.npy/file", "")
        for gap, words in pairs({
            ["z.png"] = "from_float",
            ["z.txt"] = "extension",
            ["absent/z.npy"] = "absent",
            ["folder.npy"] = "is a folder",
            ["old/../old/kept.npy"] = "two outputs",
            ["old/" .. ("z"):rep(300) .. ".npy"] = "too long",
        }) do
            fails("neap run pair.yaml -i a=x.npy -i b=b.npy -o total=old/kept.npy -o gap=" .. gap, 1, words)
            assert.equal("old", program.read("old/kept.npy"))
            assert.equal("kept.npy\n", succeeds("ls -A old").out)
        end
    end)

    it("replaces several outputs through links, with their permissions", function()
        program.write("real.npy", "old")
        succeeds("chmod 600 real.npy && ln -s real.npy link.npy")
        succeeds("neap run pair.yaml -i a=x.npy -i b=b.npy -o gap=link.npy -o total=z.npy")
        assert.equal(npy({ -9, -18, -27 }), program.read("real.npy"))
        assert.equal("600\n", succeeds("stat -c %a real.npy").out)
    end)

    it("obeys the memory limit, and dumps the passes", function()
        program.write("large.npy", npy({ 0 }):gsub("%(1,%), }      ", "(1000000,), }") .. ("\0"):rep(3999996))
        succeeds("neap run scale.yaml -i large.npy")
        fails("neap run scale.yaml -i large.npy --memory-limit 2M", 1, "limit")
        assert.matches("== after ", succeeds("neap run scale.yaml -i x.npy --dump-passes").err)
    end)
end)
