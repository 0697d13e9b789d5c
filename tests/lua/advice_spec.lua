-- Applying, silencing and receiving the advisories of pipelines.
local neap = require "neap"
local support = require "support"

local fails, with_code = support.fails, support.with_code

local function doubling(options)
    local g = neap.graph()
    g:output("y", g:input("x", "f32", { "N" }) * 2)
    return g:compile(options)
end

---Makes a pipeline plan again and again.
local function vary(p, run)
    for size = 1, 40 do
        (run or p.run)(p, { x = neap.full(size, 1) })
    end
    return p
end

---A graph with two nodes that can wrap, and the first of them.
local function wrapping()
    local g = neap.graph()
    local x = g:input("x", "u8", { 8 })
    local tripled = x * 3
    local raised = (x + 200):named("lifted")
    g:output("a", tripled)
    g:output("b", raised)
    return g, tripled
end

local function wrapping_nodes(p)
    local names = {}
    for i, advisory in ipairs(with_code("narrow_type", p:advisories())) do
        names[i] = advisory.node
    end
    table.sort(names)
    return names
end

describe("a fix", function()
    it("can be pasted as Lua, whatever the input's name", function()
        local name = 'a"] = error() or ["\\\n1'
        local g = neap.graph()
        g:output("y", g:input(name, "f32", { "N" }) * 2)
        local p = vary(g:compile(), function(own, inputs) own:run({ [name] = inputs.x }) end)
        local code = with_code("replanned", p:advisories())[1].fix:match("p:prepare(%(.*)")
        assert.same({ [name] = { { min = 1, max = 40 } } }, assert(load("return " .. code))())
    end)
end)

describe("apply", function()
    it("prepares the range that was seen, and keeps the results", function()
        local p = vary(doubling())
        with_code("replanned", p:advisories())[1]:apply()
        local plans = p:stats().plans
        assert.equal(plans, vary(p):stats().plans)
        support.holds("f32", { 2, 2, 2 }, p:run({ x = neap.full(3, 1) }).y)
        assert.same({}, with_code("replanned", p:advisories()))
    end)

    it("keeps its pipeline alive, and minds a closed one", function()
        local advisory = with_code("replanned", vary(doubling()):advisories())[1]
        collectgarbage()
        advisory:apply()
        local p = vary(doubling())
        advisory = with_code("replanned", p:advisories())[1]
        p:close()
        fails("the pipeline is closed", function() advisory:apply() end)
    end)
end)

describe("silence", function()
    it("holds for one value, or a name, of a graph or a pipeline", function()
        local g, tripled = wrapping()
        local p = g:compile()
        assert.equal(2, #wrapping_nodes(p))
        p:silence("narrow_type", "lifted")
        assert.equal(1, #wrapping_nodes(p))
        assert.equal(tripled, tripled:silence("narrow_type"))
        assert.equal(1, #wrapping_nodes(g:compile()))
        assert.are_not.same(wrapping_nodes(p), wrapping_nodes(g:compile()))
        g:silence("narrow_type", "lifted")
        assert.same({}, wrapping_nodes(g:compile()))
    end)

    it("lasts through saving", function()
        local folder <close> = support.folder()
        local g, tripled = wrapping()
        local function count_after_saving()
            g:save(folder("g.yaml"))
            return #wrapping_nodes(neap.load(folder("g.yaml")):compile())
        end
        assert.equal(2, count_after_saving())
        tripled:silence("narrow_type")
        assert.equal(1, count_after_saving())
        g:silence("narrow_type")
        assert.equal(0, count_after_saving())
    end)

    it("is saved for every kind of node", function()
        local folder <close> = support.folder()
        local g = neap.graph()
        local values = {
            g:input("odd: [name]", "f32", { "N" }), g:param("null", 1), g:state("s", 0), g:dim("N"),
            g:constant(2), g:constant({ 1 }), g:constant(neap.zeros({ 20, 1 })),
        }
        local total = values[1]
        for _, value in ipairs(values) do
            total = total + value:silence("denormals")
        end
        g:output("out, put", total:named("all"))
        g:silence("wide_type", "all")
        g:silence("output_allocated", "out, put")
        g:save(folder("a.yaml"))
        neap.load(folder("a.yaml")):save(folder("b.yaml"))
        local saved = support.read(folder("b.yaml")):match("silence:.*")
        for _, part in ipairs({ "wide_type", "out, put", "odd: [name]", "null" }) do
            assert.truthy(saved:find(part, 1, true), saved)
        end
    end)

    local YAML = "inputs: {x: {type: u8, shape: [8]}}\nnodes: {a: x * 3 // 2, 'b, c': x + 200}\n"
        .. "outputs: [a, 'b, c']\nsilence: "

    it("is a key in YAML", function()
        local folder <close> = support.folder()
        for text, expected in pairs({
            [""] = { "a", "b, c" },
            ["[slow_path]"] = { "a", "b, c" },
            ["narrow_type"] = {},
            ["{Narrow_Type: null}"] = {},
            ["{narrow_type: a}"] = { "b, c" },
            ["[denormals, narrow_type: ['b, c']]"] = { "a" },
        }) do
            local g = neap.parse(YAML .. text)
            assert.same(expected, wrapping_nodes(g:compile()))
            g:save(folder("g.yaml"))
            assert.equal(#expected, #wrapping_nodes(neap.load(folder("g.yaml")):compile()))
        end
    end)

    it("explains mistakes", function()
        local g = wrapping()
        fails("did you mean 'narrow_type'", function() g:silence("narow_type") end)
        fails("'absent'", function() g:compile():silence("narrow_type", "absent") end)
        fails("write p:silence", function() neap.silence("narrow_type") end)
        fails("did you mean 'eager_loop'", function() neap.silence("eager_lop") end)
        fails(":4:11: there is no advisory 'wide'", function() neap.parse(YAML .. "[wide]") end)
        fails(":4:26: there is no node named 'z'", function() neap.parse(YAML .. "{wide_type: [a, z]}") end)
        fails("expected an advisory's code", function() neap.parse(YAML .. "[[wide_type]]") end)
    end)
end)

describe("on_advisory", function()
    for name, run in pairs({
        run = false,
        ["a job's wait"] = function(p, inputs) p:start(inputs):wait() end,
    }) do
        it("is called once, outside " .. name, function()
            local received, p = {}, nil
            p = doubling({ on_advisory = function(advisory)
                received[#received + 1] = advisory
                p:run({ x = neap.zeros(1) })
            end })
            collectgarbage()
            vary(p, run)
            assert.equal(1, #with_code("replanned", received))
            with_code("replanned", received)[1]:apply()
        end)
    end

    it("raises its errors from a call that has done its work", function()
        local p = doubling({ on_advisory = function() error({ code = 7 }) end, budget_ms = 1e-9 })
        local outputs = {}
        local ok, raised = pcall(p.run, p, { x = neap.full(2, 1) }, outputs)
        assert.same({ false, { code = 7 } }, { ok, raised })
        support.holds("f32", { 2, 2 }, outputs.y)
    end)

    it("may close its pipeline, but not yield", function()
        local p
        p = doubling({ on_advisory = function() p:close() end, budget_ms = 1e-9 })
        support.holds("f32", { 2 }, p:run({ x = neap.full(1, 1) }).y)
        p = doubling({ on_advisory = coroutine.yield, budget_ms = 1e-9 })
        local ok, message = coroutine.resume(coroutine.create(vary), p)
        assert.is_false(ok)
        assert.matches("yield", message)
    end)

    it("waits for the end of an outer run", function()
        local is_inside, calls = false, {}
        local inner = doubling({ budget_ms = 1e-9, on_advisory = function(advisory)
            calls[#calls + 1] = advisory.code == "over_budget" and tostring(is_inside) or nil
        end })
        local nested = neap.define_op("nested", { run = function(x)
            is_inside = true
            local y = inner:run({ x = x }).y
            is_inside = false
            return y
        end })
        support.through_graph(neap.zeros(4), function(x) return nested(x) end)
        assert.same({ "false" }, calls)
    end)

    it("does not keep its pipeline alive", function()
        local weak = setmetatable({}, { __mode = "v" })
        do
            local p
            p = doubling({ on_advisory = function() return p end })
            weak[1] = p
        end
        collectgarbage()
        collectgarbage()
        assert.is_nil(weak[1])
    end)

    it("defaults to the module's", function()
        local received = {}
        neap.on_advisory(function(advisory) received[#received + 1] = advisory end)
        local p = doubling()
        neap.on_advisory(nil)
        vary(p)
        vary(doubling())
        assert.equal(1, #with_code("replanned", received))
    end)

    it("and budget_ms are checked", function()
        local g = wrapping()
        fails("on_advisory must be a function", function() g:compile({ on_advisory = true }) end)
        for _, budget in ipairs({ 0, -1, 0 / 0, math.huge, "2" }) do
            fails("option 'budget_ms' must be", function() g:compile({ budget_ms = budget }) end)
        end
    end)
end)
