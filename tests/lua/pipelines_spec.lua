local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

---y = x * gain + bias, and the total of x.
local function compile(options)
    local g <close> = neap.graph()
    local x = g:input("x", { "f32", "f64" }, { "N", 2 })
    g:output("y", x * g:param("gain", 2, { min = 0, max = 10 }) + g:param("bias", { 0, 1 }))
    g:output("total", x:sum())
    return g:compile(options)
end

describe("a pipeline", function()
    local inputs = { x = neap.tensor({ { 1, 2 } }) }

    it("returns new tensors by name, after its graph has closed", function()
        local p = compile()
        local first, second = p:run(inputs), p:run(inputs)
        second.y:set(0, 0, 99)
        holds("f32", { { 2, 5 } }, first.y)
        holds("f32", 3, first.total)
    end)

    it("fills and returns given outputs, and adds those that are missing", function()
        local y = neap.zeros({ 1, 2 })
        local outputs = { y = y }
        assert.equal(outputs, compile():run(inputs, outputs))
        assert.equal(y, outputs.y)
        holds("f32", { { 2, 5 } }, y)
        holds("f32", 3, outputs.total)
    end)

    it("runs in place", function()
        local x = neap.tensor({ { 1, 2 } })
        holds("f32", 3, compile():run({ x = x }, { y = x }).total)
        holds("f32", { { 2, 5 } }, x)
    end)

    it("allocates nothing in a warm run, in Lua or in the engine", function()
        local p = compile()
        local outputs = p:run(inputs)
        local function growth()
            local before = collectgarbage("count")
            for i = 1, 100 do
                p:set("gain", i / 10)
                p:run(inputs, outputs)
            end
            return collectgarbage("count") - before
        end
        collectgarbage("stop")
        finally(function() collectgarbage("restart") end)
        growth()
        assert.equal(0, growth())
        assert.equal(0, p:stats().allocations)
    end)

    it("has any number of ports", function()
        local g, many = neap.graph(), {}
        for i = 1, 200 do
            g:output("y" .. i, -g:input("x" .. i, "i32", {}))
            many["x" .. i] = neap.tensor(i, "i32")
        end
        local outputs = g:compile():run(many)
        for i = 1, 200 do
            assert.equal(-i, outputs["y" .. i]:item())
        end
    end)

    it("takes params one by one, or all or none of a table", function()
        local p = compile()
        p:set("gain", 3)
        p:set("bias", neap.tensor({ 10, 20 }))
        holds("f32", { { 13, 26 } }, p:run(inputs).y)
        p:set({ gain = 1, bias = { 5, 6 } })
        fails("11", function() p:set({ gain = 11, bias = 0 }) end)
        holds("f32", { { 6, 8 } }, p:run(inputs).y)
        assert.equal(1, p:stats().plans)
        fails("did you mean 'gain'?", function() p:set("gian", 1) end)
        fails("by name", function() p:set({ 1, 2 }) end)
        fails("not a graph value", function() p:set("gain", neap.graph():input("v")) end)
    end)

    it("prepares from a shape, a type and shape, or a tensor", function()
        local p = compile({ replan = false })
        assert.same({ y = { type = "f32", shape = { 5, 2 } }, total = { type = "f32", shape = {} } },
            p:prepare({ x = { 5, 2 } }))
        assert.equal("f64", p:prepare({ x = { type = "f64", shape = { 3, 2 } } }).y.type)
        p:prepare(inputs)
        p:run(inputs)
        p:run({ x = neap.zeros({ 3, 2 }, "f64") })
        assert.same({ 3, 2 }, { p:stats().plans, p:stats().runs })
        fails("replan", function() p:run({ x = neap.zeros({ 4, 2 }) }) end)
        fails("input 'x' is missing", function() p:prepare() end)
    end)

    it("prepares an input of one possible shape by itself", function()
        local g = neap.graph()
        g:output("y", g:input("x", "u8", { 4 }) / 2)
        assert.same({ y = { type = "f32", shape = { 4 } } }, g:compile():prepare())
    end)

    it("explains bad inputs and outputs", function()
        local p = compile()
        fails("input 'x' is missing; it takes f32|f64[N, 2]", function() p:run({}) end)
        fails("input 'x' must be a tensor, not a table", function() p:run({ x = { 1 } }) end)
        fails("an input's name must be a string, not 1", function() p:run({ inputs.x }) end)
        fails("a table by name, not a tensor", function() p:run(inputs.x) end)
        fails("did you mean 'total'?", function() p:run(inputs, { totl = neap.tensor(0) }) end)
        fails("[3]", function() p:run({ x = neap.zeros({ 3 }) }) end)
        local outputs = { y = neap.zeros({ 7 }) }
        fails("[7]", function() p:run(inputs, outputs) end)
        assert.is_nil(outputs.total)
    end)

    it("advises a loop that keeps changing its shapes", function()
        local p = compile()
        assert.same({}, p:advisories())
        for rows = 1, 40 do
            p:run({ x = neap.zeros({ rows, 2 }) })
        end
        local found = {}
        for _, advisory in ipairs(p:advisories()) do
            found[advisory.code] = advisory
        end
        local replanned = found.replanned
        assert.matches("pipelines_spec.lua$", replanned.file)
        assert.is_true(replanned.line > 0 and replanned.count > 0 and replanned.cost_us > 0)
        assert.truthy(tostring(replanned):find(replanned.message, 1, true))
        assert.truthy(tostring(replanned):find(replanned.fix, 1, true))
    end)

    it("explains bad options", function()
        local g = neap.graph()
        g:output("y", g:input("x"))
        fails("unknown option 'thread'; did you mean 'threads'?", function()
            g:compile({ thread = 1 })
        end)
        fails("expected context, device,", function() g:compile({ colour = 1 }) end)
        fails("at least 1, not 0", function() g:compile({ threads = 0 }) end)
        fails("unknown fusion 'full'", function() g:compile({ fusion = "full" }) end)
        fails("true or false, not 1", function() g:compile({ replan = 1 }) end)
    end)
end)

describe("a context", function()
    it("reports what it settled on", function()
        local context <close> = neap.context({
            threads = 3, isa = "scalar", jit = false, fusion = "on", memory_limit = "64M",
            arena = false, flush_denormals = true, limits = { nodes = 50, plans = 4 },
        })
        local info = context:info()
        assert.same({ 3, "scalar", false, "on", 64 << 20, false, true, 50, 4, 64 }, {
            info.threads, info.isa, info.jit, info.fusion, info.memory_limit, info.arena,
            info.flush_denormals, info.limits.nodes, info.limits.plans, info.limits.yaml_nesting,
        })
        assert.same(info, neap.info(context))
        assert.equal("scalar", neap.info().isas[1])
        assert.equal(neap.version, info.version)
    end)

    it("lives on in its pipelines", function()
        local p
        do
            local context <close> = neap.context({ threads = 2, isa = "scalar" })
            p = compile({ context = context })
        end
        holds("f32", 3, p:run({ x = neap.tensor({ { 1, 2 } }) }).total)
        assert.same({ "scalar", 2 }, { p:stats().isa, p:stats().threads })
    end)

    it("limits the graphs and files that are given to it", function()
        local context = neap.context({ limits = { nodes = 5, yaml_bytes = 8 } })
        local x = neap.graph({ context = context }):input("x")
        fails("limit", function()
            for _ = 1, 9 do
                x = -x
            end
        end)
        fails("limit", function() neap.parse("name: too long", { context = context }) end)
    end)

    it("explains bad options", function()
        fails("did you mean 'memory_limit'?", function() neap.context({ memorylimit = 1 }) end)
        fails("not 'lots'", function() neap.context({ memory_limit = "lots" }) end)
        fails("did you mean 'nodes'?", function() neap.context({ limits = { node = 1 } }) end)
        fails("mmx", function() neap.context({ isa = "mmx" }) end)
    end)
end)
