local program = require "program"
local succeeds, fails = program.succeeds, program.fails

before_each(function()
    program.enter()
    program.samples()
end)
after_each(program.leave)

describe("neap check", function()
    it("lists the inputs, params and outputs", function()
        local out = succeeds("neap check scale.yaml").out
        assert.matches("inputs:\n  x: f32%[N%]\nparams:\n  gain = .*How much louder\noutputs:\n  y: f32%[N%]", out)
        assert.matches("planned with 64 for every open size", out)
        local report = program.json("neap check invert.yaml")
        assert.same({ { name = "image", types = { "u8" }, shape = { "H", "W", 3 } } }, report.inputs)
        assert.same({ true, 64 }, { report.planned, report.stand_in_size })
    end)

    it("takes sizes from the files that it is given", function()
        local report = program.json("neap check pair.yaml -i b=x.npy")
        assert.is_true(report.planned)
        assert.is_nil(report.stand_in_size)
        assert.same({ 3 }, report.outputs[1].shape)
        program.write("short.npy", program.npy({ 1 }))
        fails("neap check pair.yaml -i a=x.npy -i b=short.npy", 1, "N")
    end)

    it("does not blame a graph for a stand-in size", function()
        program.write("g.yaml", "inputs: {x: {type: f32, shape: [N]}}\nnodes:\n  y: reshape(x, [5, -1])\noutputs: [y]")
        assert.matches("not planned", succeeds("neap check g.yaml").out)
        fails("neap check g.yaml -i x.npy", 1, "g.yaml:3:")
        assert.matches("needs a plan", fails("neap check g.yaml --strict", 1, "g.yaml:3:").err)
    end)

    it("accepts a shape that an input's contents decide", function()
        program.write("g.yaml", [[
inputs: {x: {type: f32, shape: [3]}}
nodes:
  y: expand(1, cast(x, i64))
outputs: [y]
]])
        assert.is_false(program.json("neap check g.yaml").planned)
        assert.same({ 1, 2, 3 }, program.json("neap check g.yaml -i x.npy").outputs[1].shape)
    end)

    it("lists advisories", function()
        if #program.json("neap info").isas == 1 then
            pending("this machine has only the scalar path")
        end
        program.write("g.yaml", "inputs: {x: {type: f32, shape: [1000, 1000]}}\nnodes:\n  y: exp(x)\noutputs: [y]")
        assert.equal("slow_path", program.json("neap check g.yaml --isa scalar").advisories[1].code)
        assert.matches("slow_path", succeeds("neap check g.yaml --isa scalar").err)
        assert.same({}, program.json("neap check g.yaml").advisories)
    end)
end)

describe("neap bench", function()
    it("times runs that allocate nothing", function()
        local result = program.json("neap bench scale.yaml -i x.npy --seconds 0.01 --isa scalar")
        assert.is_true(0 < result.min_us and result.min_us <= result.median_us)
        assert.is_true(result.median_us <= result.p99_us and result.load_ms > 0 and result.runs >= 3)
        assert.same({ 0, "scalar" }, { result.allocations, result.isa })
        assert.is_number(result.arena_bytes)
        assert.matches("^median +[%d.]+ us\n", succeeds("neap bench scale.yaml -i x.npy --seconds 0.01").out)
        fails("neap bench scale.yaml", 1, "input 'x' is missing")
    end)
end)
