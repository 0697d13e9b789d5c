local neap = require "neap"
local support = require "support"
local fails, holds, through_graph = support.fails, support.holds, support.through_graph

local x = neap.tensor({ 1, 2, 3 })

---A pipeline that passes its input through a callback, and counts its runs.
local function around(run, options)
    local g = neap.graph()
    local runs = g:state("runs", 0)
    g:update(runs, runs + 1)
    g:output("y", neap.define_op("probe", { run = run })(g:input("x", "f32", { 3 }) + 1) * 2)
    return g:compile(options)
end

describe("an operation with build", function()
    neap.define_op("affine", { build = function(v, gain, offset) return v * (gain or 2) + (offset or 0) end })

    it("is a function, a method, and a name in YAML", function()
        holds("f32", { 2, 4, 6 }, neap.affine(x))
        holds("f32", { 4, 7, 10 }, x:affine(3, 1))
        holds("f32", { 3, 5, 7 }, through_graph(x, function(v) return v:affine({ offset = 1 }) end))
        local text = "inputs: {x: f32}\nnodes:\n  y: affine(x, gain=10)\n  z: {op: affine, inputs: [y]}\noutputs: [z]"
        holds("f32", { 20, 40, 60 }, neap.parse(text):compile():run({ x = x }).z)
        holds("f32", { 20, 40, 60 }, neap.parse(text, { context = neap.context() }):compile():run({ x = x }).z)
    end)

    it("fuses with its neighbours", function()
        local g = neap.graph()
        g:output("y", (g:input("x") + 1):affine():affine(g:param("gain", 3)))
        local p = g:compile({ fusion = "on" })
        holds("f32", { 12, 18, 24 }, p:run({ x = x }).y)
        assert.equal(1, p:stats().steps)
    end)

    it("declares attributes, defaults and results, and then gets its graph", function()
        neap.define_op("ramps", {
            help = "Two ramps.",
            parameters = {
                { name = "size", kind = "ints", default = { 3 } },
                { name = "slope", kind = "float", default = 0.1 },
                { name = "way", choices = { "up", "down" }, default = "up" },
            },
            results = { "plain", "steep" },
            build = function(size, slope, way, g)
                local ramp = g:coordinates(size, "f64"):reshape({ -1 }) * (way == "up" and slope or -slope)
                return ramp, ramp * 10
            end,
        })
        holds("f64", { 0, 0.1, 0.2 }, neap.ramps())
        local g = neap.parse("nodes:\n  r: ramps([2], 2, way=DOWN)\noutputs: {y: r.steep}")
        g:output("z", (g:ramps({ slope = 1 })))
        local outputs = g:compile():run()
        holds("f64", { 0, -20 }, outputs.y)
        holds("f64", { 0, 1, 2 }, outputs.z)
        local about = neap.ops("ramps")
        assert.same({ "Two ramps.", "own", "0.1" }, { about.help, about.family, about.parameters[2].default })
        fails("sideways", function() neap.ramps({ way = "sideways" }) end)
    end)

    it("leaves the graph usable after a failure", function()
        local g, kept = neap.graph(), nil
        local v = g:input("x")
        local function failing(build) return neap.define_op("failing", { build = build }) end
        fails("too hot", function() failing(function(a) kept = a + 1; error("too hot") end)(v) end)
        g:output("kept", kept)
        fails("must be a graph value", function() failing(function(_) return 5 end)(v) end)
        fails("another graph", function() failing(function(_) return neap.graph():input("x") end)(v) end)
        fails("'results'", function() failing(function(a) return a, a end)(v) end)
        fails("limit", function() failing(function(a) return a:failing() end)(v) end)
        g:output("y", v:affine())
        holds("f32", { 2, 4, 6 }, g:compile():run({ x = x }).y)
    end)
end)

describe("an operation with run", function()
    it("gets tensors that it may keep, once in each run", function()
        local seen = {}
        local p = around(function(t)
            seen[#seen + 1] = t
            return t * t
        end)
        holds("f32", { 8, 18, 32 }, p:run({ x = x }).y)
        p:run({ x = x * 10 })
        holds("f32", { 2, 3, 4 }, seen[1])
        holds("f32", { 11, 21, 31 }, seen[2])
        assert.equal(2, #seen)
    end)

    it("does not let its copies pile up", function()
        local g, big = neap.graph(), { x = neap.zeros({ 1 << 20 }) }
        g:output("x", neap.define_op("pass", { run = function(t) return t end })(g:input("x")))
        local p <close> = g:compile()
        for _ = 1, 50 do
            p:run(big, big)
            assert.is_true(neap.info().memory_used < 120 << 20)
        end
    end)

    it("may have a shape rule, and return literals", function()
        neap.define_op("extremes", {
            parameters = { "values", { name = "repeats", kind = "int", default = 1 } },
            results = { "count", "ends" },
            shape = function(values, repeats)
                return { type = "i32", shape = {} }, { repeats, values.shape[1] - 1 }
            end,
            run = function(values, repeats)
                return values.shape[1], neap.tensor({ { values:get(0), values:get(-1) } }):tile({ repeats, 1 })
            end,
        })
        local count, ends = x:extremes(2)
        holds("i32", 3, count)
        holds("f32", { { 1, 3 }, { 1, 3 } }, ends)
        local g = neap.parse("inputs: {x: {type: f32, shape: [N]}}\noutputs: {y: extremes(x).ends + 1}")
        holds("f32", { { 2, 4 } }, g:compile():run({ x = x }).y)
        fails("f32[1, 2] instead of f32[1, 1]", function() neap.tensor({ 1, 2 }):extremes() end)
    end)

    it("is called on the coroutine that runs, steps, polls or waits", function()
        local called_on
        local p = around(function(t)
            called_on = coroutine.running()
            return t
        end, { context = neap.context({ threads = 3 }) })
        for _, finish in ipairs({
            function() return p:run({ x = x }) end,
            function() return p:start({ x = x }):wait() end,
            function() local job = p:start({ x = x }); repeat until job:done(); return job:wait() end,
            function() local job = p:begin({ x = x }); repeat until job:step(0); return job:wait() end,
        }) do
            local thread = coroutine.create(finish)
            holds("f32", { 4, 6, 8 }, select(2, assert(coroutine.resume(thread))).y)
            assert.equal(thread, called_on)
        end
    end)

    it("fails the run, and leaves the state as it was", function()
        local behave
        local p = around(function(t) return behave(t) end)
        for words, misbehave in pairs({
            ["too hot"] = function() error("too hot") end,
            ["a table"] = function() error(setmetatable({}, { __tostring = function() return "a table" end })) end,
            ["yield"] = coroutine.yield,
            ["returned 0 values"] = function() end,
            ["must be a tensor"] = function() return "text" end,
            ["i32[3] instead of f32[3]"] = function(t) return t:cast("i32") end,
            ["closed"] = function(t) t:close(); return t end,
            ["running"] = function() return p:run({ x = x }).y end,
        }) do
            behave = misbehave
            coroutine.wrap(function()
                assert.matches("probe", fails(words, function() p:run({ x = x }) end))
                fails(words, function() p:start({ x = x }):wait() end)
            end)()
        end
        holds("f32", 0, p:state("runs"))
        behave = neap.neg
        holds("f32", { -4, -6, -8 }, p:run({ x = x }).y)
    end)

    it("may close what the run is using", function()
        local p, job, input, y
        local function close_all(t)
            for _, object in pairs({ p, job, input, y }) do
                object:close()
            end
            collectgarbage()
            return t + x
        end
        p, input, y = around(close_all), x:copy(), x:copy()
        local shared = y:to("cpu")
        p:run({ x = input }, { y = y })
        holds("f32", { 6, 10, 14 }, shared)
        p = around(close_all)
        job = p:start({ x = x })
        fails("the job is closed", function() job:wait() end)
    end)

    it("may cancel its job, but not wait for it", function()
        local job, deed
        local p = around(function(t) job[deed](job); return t end)
        job, deed = p:begin({ x = x }), "cancel"
        fails("cancelled", function() job:wait() end)
        job, deed = p:begin({ x = x }), "wait"
        fails("callback", function() job:wait() end)
        holds("f32", 0, p:state("runs"))
    end)

    it("cannot recurse without end", function()
        local function recurse() return around(recurse):run({ x = x }).y end
        fails("limit of 16", recurse)
    end)
end)

describe("define_op", function()
    it("replaces an operation for new nodes only", function()
        local old = around(function(t) return t end)
        local new = around(function(t) return -t end)
        holds("f32", { 4, 6, 8 }, old:run({ x = x }).y)
        holds("f32", { -4, -6, -8 }, new:run({ x = x }).y)
        holds("f32", { -1, -2, -3 }, x:probe())
    end)

    it("frees an old definition once no graph or pipeline has it", function()
        local functions = setmetatable({}, { __mode = "v" })
        local function version(number)
            local function run(t) return t * number end
            functions[number] = run
            local p = around(run)
            x:probe()
            collectgarbage()
            return p
        end
        local first = version(1)
        version(2):close()
        version(3):close()
        version(4):close()
        assert.same({ true, false, false }, { functions[1] ~= nil, functions[2] ~= nil, functions[3] ~= nil })
        holds("f32", { 4, 6, 8 }, first:run({ x = x }).y)
    end)

    it("checks the definition", function()
        local function define(name, spec) neap.define_op(name, spec or { run = print }) end
        local function try(words, name, spec)
            local ok, message = pcall(define, name, spec)
            assert(not ok and message:find(words, 1, true), message)
        end
        for _, taken in ipairs({ "add", "tensor", "shape", "get", "compile", "close", "version", "a b", "" }) do
            try(taken, taken)
        end
        try("either", "new", {})
        try("either", "new", { run = print, build = print })
        try("must be a function", "new", { run = 5 })
        try("did you mean 'build'", "new", { biuld = print })
        try("did you mean 'float'", "new", { run = print, parameters = { { name = "a", kind = "flaot" } } })
        try("'a'", "new", { run = print, parameters = { "a", "a" } })
        try("must be a list", "new", { run = print, results = 2 })
        assert.is_nil(rawget(neap, "new"))
    end)
end)
