-- p:profile(), check_finite and taps.
local neap = require "neap"
local support = require "support"

local fails, here, holds = support.fails, support.here, support.holds

describe("profile", function()
    local calls = 0
    local counted = neap.define_op("counted", { run = function(x)
        calls = calls + 1
        return x
    end })

    local g = neap.graph()
    local x, total = g:input("x", "f32", { "N" }), g:state("total", 0)
    local y, line = (x + 1) * x, here()
    g:output("z", counted(y))
    g:update(total, total + 1)

    local function step_of(profile, operation)
        for _, step in ipairs(profile) do
            for _, node in ipairs(step.nodes) do
                if node.operation == operation then
                    return step, node
                end
            end
        end
    end

    it("lists steps with their nodes, work and reasons, and leaves the state alone", function()
        local p = g:compile()
        local profile = p:profile({ x = neap.zeros(1000) }, { runs = 4 })
        assert.same({ p:stats().isa, 4, "given" }, { profile.isa, profile.runs, profile.data })
        assert.is_true(calls >= 4)
        assert.equal(0, p:state("total"):item())

        local map, node = step_of(profile, "mul")
        assert.same({ line, 2, 8000, 2000 }, { node.line, #map.nodes, map.bytes, map.operations })
        assert.matches("profile_spec.lua$", node.file)
        assert.is_true(map.time_us >= 0 and map.share >= 0 and map.share <= 1)
        assert.equal("callback", profile[map.neighbour].kernel)
        assert.is_nil(profile[map.neighbour].bound)
        for _, part in ipairs({ "kernel", node.name, map.unfused, "profile_spec.lua:" .. line }) do
            assert.truthy(tostring(profile):find(part, 1, true))
        end
    end)

    it("takes the shapes of the latest run", function()
        local p = g:compile()
        p:run({ x = neap.zeros(10) })
        local profile = p:profile()
        assert.same({ "seeded", 80 }, { profile.data, step_of(profile, "mul").bytes })
    end)

    it("explains mistakes", function()
        local p = g:compile()
        fails("input 'x' is missing", function() p:profile({}) end)
        fails("at least 1", function() p:profile(nil, { runs = 0 }) end)
        local _ <close> = p:begin({ x = neap.zeros(10) })
        fails("running", function() p:profile() end)
    end)
end)

describe("check_finite", function()
    it("names the node inside a fused step, at its line", function()
        local g = neap.graph()
        local x = g:input("x", "f32", { 2 }) - 1
        local root, line = x:sqrt(), here()
        g:output("y", root * 2)
        local p = g:compile({ check_finite = true })
        holds("f32", { 0, 4 }, p:run({ x = neap.tensor({ 1, 5 }) }).y)
        local message = fails("sqrt(x)", function() p:run({ x = neap.tensor({ 5, 0 }) }) end)
        assert.matches(":" .. line .. ":", message)
    end)
end)

describe("taps", function()
    local inputs = { x = neap.tensor({ 1, 2 }) }

    local function build()
        local g = neap.graph()
        local doubled = g:input("x", "f32", { 2 }) * 2
        g:output("y", (doubled + 1):named("odd one") * 10)
        return g
    end

    it("go by variables, also those that have ended, and by given names", function()
        local outputs = build():compile({ taps = { "doubled", "odd one" } }):run(inputs)
        holds("f32", { 2, 4 }, outputs.doubled)
        holds("f32", { 3, 5 }, outputs["odd one"])
        holds("f32", { 30, 50 }, outputs.y)
    end)

    it("reach a variable that nothing reads, and a node of YAML", function()
        local g = neap.graph()
        local x = g:input("x", "f32", { 2 })
        local _unused = x + 5
        g:output("y", -x)
        holds("f32", { 6, 7 }, g:compile({ taps = "_unused" }):run(inputs)._unused)
        g = neap.parse("inputs: {x: f32}\nnodes: {a: x * 3 + 1, b: -a}\noutputs: [b]")
        holds("f32", { 4, 7 }, g:compile({ taps = "a" }):run(inputs).a)
    end)

    it("explain mistakes", function()
        fails("did you mean 'doubled'", function() build():compile({ taps = "dubled" }) end)
        fails("a tap's name must be a string", function() build():compile({ taps = { 1 } }) end)
        fails("must be a list", function() build():compile({ taps = { doubled = "x" } }) end)
    end)
end)
