local program = require "program"
local succeeds, fails = program.succeeds, program.fails

local SOURCE = assert(io.popen("cd ../.. && pwd")):read("l")
local DATA = os.getenv("NEAP_TEST_DATA") or SOURCE .. "/../shared"

before_each(function()
    program.enter()
    program.samples()
    program.write("wraps.yaml", [[
inputs:
  image: {type: u8, shape: [H, W, 3]}
nodes:
  twice: image + image
outputs: [twice]
]])
    program.write("chain.yaml", [[
inputs:
  x: {type: f32, shape: [N]}
nodes:
  lower: x - 2
  root: sqrt(lower)
  y: where(x > 2, root, 0)
outputs: {result: y}
]])
end)
after_each(program.leave)

describe("advisories", function()
    it("come with every field from each command", function()
        program.picture("in.png", 3)
        for _, command in ipairs({ "run", "check", "bench --seconds 0.001", "report --seconds 0.001" }) do
            local advisory = program.json("neap " .. command .. " wraps.yaml -i in.png").advisories[1]
            assert.same({ "narrow_type", "twice", "wraps.yaml", 4 },
                { advisory.code, advisory.node, advisory.file, advisory.line })
            assert.is_true(#advisory.severity > 0 and #advisory.message > 0 and #advisory.fix > 0)
            assert.is_true(advisory.cost_us >= 0 and advisory.count >= 0)
            assert.is_boolean(advisory.can_apply)
        end
        assert.matches("wraps.yaml:4:.*narrow_type", succeeds("neap run wraps.yaml -i in.png").err)
    end)

    it("fail --strict unless they are silenced", function()
        assert.matches("planned", fails("neap check wraps.yaml --strict", 1, "narrow_type").out)
        assert.equal(1, #program.decode(fails("neap check wraps.yaml --strict --json", 1, "--strict").out).advisories)
        succeeds("neap check wraps.yaml --strict --silence narrow_type")
        succeeds("neap check wraps.yaml --strict --silence narrow_type:twice")
        fails("neap check wraps.yaml --strict --silence narrow_type:image --silence slow_path", 1, "narrow_type")
        fails("neap check wraps.yaml --silence narrow_type:twcie", 1, "did you mean 'twice'")
        fails("neap check wraps.yaml --silence narrow", 2, "unknown advisory 'narrow'")
    end)

    it("tell of runs over --budget-ms", function()
        fails("neap bench scale.yaml -i x.npy --seconds 0.001 --budget-ms 1e-6 --strict", 1, "over_budget")
        succeeds("neap bench scale.yaml -i x.npy --seconds 0.001 --budget-ms 1e6 --strict")
        fails("neap run scale.yaml -i x.npy --budget-ms 0", 2, "a number above 0")
    end)

    it("follow a script that has a slow loop", function()
        program.write("loop.lua", [[
            local t = require("neap").zeros({ 100000 })
            for i = 0, math.tointeger(arg[1]) do t:set(i, 1) end]])
        assert.matches("^loop.lua:2:.*element_loop", succeeds("neap run loop.lua 99999").err)
        assert.matches('^{"advisories": %[{"code": "element_loop".*"line": 2,',
            succeeds("neap run --json loop.lua 99999").err)
        assert.equal("", succeeds("neap run loop.lua 9").err)
    end)

    it("do not blame the user for a batch of many sizes", function()
        local values = {}
        for i = 1, 24 do
            values[i] = i
            program.write(("in/%d.npy"):format(i), program.npy(values))
        end
        assert.same({}, program.json("neap run scale.yaml -i 'in/*.npy'").advisories)
    end)

    ---@param graph string
    local function is_left_alone(graph)
        if program.json(("neap check '%s'"):format(graph)).planned then
            succeeds(("neap check --strict '%s'"):format(graph))
            succeeds(("neap report --strict --seconds 0.02 '%s'"):format(graph))
        end
    end

    it("leave the examples alone", function()
        local graphs = succeeds(("find '%s/examples' -name '*.yaml' ! -name '*slow*'"):format(SOURCE)).out
        assert.matches("unsharp", graphs)
        for graph in graphs:gmatch("[^\n]+") do
            is_left_alone(graph)
        end
    end)

    it("leave published models alone", function()
        if program.shell(("test -d '%s/models'"):format(DATA)).status ~= 0 then
            pending("the shared test data is absent")
        end
        for _, model in ipairs({ "face-detector", "lander-policy", "speech-denoiser" }) do
            is_left_alone(("%s/models/%s.onnx"):format(DATA, model))
        end
    end)
end)

describe("debugging", function()
    it("names the node that makes a NaN", function()
        assert.same({ 0, 0, 1 }, program.json("neap run chain.yaml -i x.npy").outputs.result.values)
        assert.matches("^chain.yaml:5:", fails("neap run chain.yaml -i x.npy --check-finite", 1, "root").err)
    end)

    it("taps a node by its name", function()
        assert.same({ -1, 0, 1 }, program.json("neap run chain.yaml -i x.npy --tap lower").outputs.lower.values)
        succeeds("neap run chain.yaml -i x.npy -o lower=lower.npy -o result.npy --tap lower")
        assert.equal(program.npy({ -1, 0, 1 }):sub(-12), program.read("lower.npy"):sub(-12))
        assert.equal(program.npy({ 0, 0, 1 }):sub(-12), program.read("result.npy"):sub(-12))
        fails("neap run chain.yaml -i x.npy -o lowre=a.npy", 1, "did you mean 'lower'")
        fails("neap run chain.yaml -i x.npy -o reslt=a.npy", 1, "did you mean 'result'")
    end)
end)
