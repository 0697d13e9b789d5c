local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

---Adds up its input, times a gain.
local function summing(shape)
    local g = neap.graph()
    local total = g:state("total", neap.zeros(shape or { 2 }))
    local sum = total + g:input("x", "f32") * g:param("gain", 1)
    g:update(total, sum)
    g:output("sum", sum)
    return g
end

local function add(p, ...)
    return p:run({ x = neap.tensor({ ... }) }).sum:totable()
end

describe("state", function()
    it("goes from run to run, in each pipeline for itself", function()
        local g = summing()
        local p, other = g:compile(), g:compile()
        assert.same({ 1, 2 }, add(p, 1, 2))
        assert.same({ 4, 6 }, add(p, 3, 4))
        assert.same({ 3, 4 }, add(other, 3, 4))
        assert.same({ { name = "total", type = "f32", shape = { 2 } } }, p:states())
        assert.same(p:states(), g:states())
    end)

    it("begins as a literal, and may be replaced by one", function()
        local g = neap.graph()
        local count, fresh = g:state("count", 5, { type = "i64" }), g:state("fresh", { true, true })
        g:update(count, count + 1)
        g:update(fresh, false)
        g:output("count", count)
        local p = g:compile()
        p:run()
        holds("i64", 6, p:state("count"))
        holds("bool", { false, false }, p:state("fresh"))
    end)

    it("is read as a copy, set and reset", function()
        local p = summing():compile()
        add(p, 1, 2)
        local copy, into = p:state("total"), neap.zeros({ 2 })
        p:set_state("total", { 10, 20 })
        assert.same({ 11, 21 }, add(p, 1, 1))
        holds("f32", { 1, 2 }, copy)
        p:set_state("total", copy)
        assert.equal(into, p:state("total", into))
        holds("f32", { 1, 2 }, into)
        p:set("gain", 3)
        p:reset()
        assert.same({ 3, 3 }, add(p, 1, 1))
    end)

    it("survives saving as YAML, also without an update", function()
        local folder <close> = support.folder()
        local g = summing()
        g:output("held", g:state("held", 7))
        g:save(folder("g.yaml"))
        local p = neap.load(folder("g.yaml")):compile()
        add(p, 1, 2)
        assert.same({ 2, 4 }, add(p, 1, 2))
        holds("f32", 7, p:state("held"))
    end)

    it("refuses mistakes, and stays as it was", function()
        local g = neap.graph()
        local s, x = g:state("s", { 1, 2 }), g:input("x", "f32", { 3 })
        fails("earlier input", function() g:state("x", 0) end)
        fails("must be a number, a boolean or a table", function() g:state("t") end)
        fails("only a state", function() g:update(x, x) end)
        fails("must be a graph value", function() g:update("s", x) end)
        fails("[3]", function() g:update(s, x) end)
        fails("another graph", function() g:update(s, neap.graph():input("x")) end)
        g:update(s, s + 1)
        fails("already", function() g:update(s, s) end)

        local p = summing():compile()
        add(p, 1, 2)
        fails("did you mean 'total'", function() p:state("totl") end)
        fails("[3]", function() p:set_state("total", { 1, 2, 3 }) end)
        fails("graph value", function() p:set_state("total", s) end)
        fails("[3]", function() p:state("total", neap.zeros({ 3 })) end)
        fails("[3]", function() p:run({ x = neap.zeros({ 3 }) }) end)
        holds("f32", { 1, 2 }, p:state("total"))
    end)
end)

describe("a snapshot", function()
    it("replays to the same bytes, in another pipeline too", function()
        local p, other = summing():compile(), summing():compile()
        add(p, 0.1, 0.7)
        local saved = p:snapshot()
        local expected = add(p, 1e-3, 3)
        for _, target in ipairs({ p, other }) do
            target:restore(saved)
            assert.equal(saved, target:snapshot())
            assert.same(expected, add(target, 1e-3, 3))
        end
    end)

    it("is refused if cut off or from another graph", function()
        local p = summing():compile()
        local saved = p:snapshot()
        add(p, 1, 2)
        for length = 0, #saved - 1 do
            fails("snapshot", function() p:restore(saved:sub(1, length)) end)
        end
        fails("snapshot", function() p:restore(summing({ 3 }):compile():snapshot()) end)
        fails("must be a string", function() p:restore(5) end)
        holds("f32", { 1, 2 }, p:state("total"))
    end)
end)

describe("reload", function()
    local doubling = [[
        inputs: {x: f32}
        params: {gain: 1}
        state: {total: {shape: [2], next: sum}}
        nodes: {sum: total * 2 + x * gain}
        outputs: [sum]
    ]]

    it("keeps state and params that are unchanged", function()
        local p = summing():compile()
        p:set("gain", 10)
        add(p, 1, 2)
        p:reload(neap.parse(doubling))
        assert.same({ 30, 50 }, add(p, 1, 1))
        p:reload(summing({ 3 }))
        assert.same({ 10, 10, 10 }, add(p, 1, 1, 1))
    end)

    it("goes on with the old graph if the new one fails", function()
        local p = summing():compile()
        p:prepare({ x = { 2 } })
        add(p, 1, 2)
        fails("[3]", function() p:reload(summing({ 3 })) end)
        fails("must be a graph", function() p:reload("g.yaml") end)
        assert.same({ 2, 4 }, add(p, 1, 2))
    end)

    it("is refused in a finalizer", function()
        local p, message = summing():compile(), nil
        setmetatable({}, { __gc = function() message = select(2, pcall(p.reload, p, summing())) end })
        collectgarbage()
        assert.matches("finalizer", message)
    end)
end)
