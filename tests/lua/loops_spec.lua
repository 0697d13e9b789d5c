-- eager_loop and element_loop. The tests share one Lua state, so each looks at its own lines.
local neap = require "neap"
local support = require "support"

local here = support.here

---The advisories about the lines of `action`, once it has run.
---@param action function
---@return neap.Advisory[]
local function advice_on(action)
    action()
    local where, found = debug.getinfo(action, "S"), {}
    for _, a in ipairs(neap.advisories()) do
        if a.file == where.source:sub(2) and a.line >= where.linedefined and a.line <= where.lastlinedefined then
            found[#found + 1] = a
        end
    end
    return found
end

describe("eager_loop", function()
    it("names the line, its operations and its tensors", function()
        local position, velocity = neap.zeros({ 10, 3 }), neap.full({ 10, 3 }, 1)
        local line = here() + 3
        local found = advice_on(function()
            for _ = 1, 2000 do
                position = position + velocity * 0.5
            end
        end)
        assert.equal(1, #found)
        local a = found[1]
        assert.same({ "eager_loop", line, false }, { a.code, a.line, a.can_apply })
        assert.matches("add(position) and mul(velocity)", a.message, 1, true)
        assert.matches('g:input%("%a+", "f32", { 10, 3 }%)', a.fix)
        assert.near(2000, a.count, 400)
        assert.is_true(a.cost_us > 0)
        assert.equal(1000, position:get(9, 2))
    end)

    it("needs fewer passes over large tensors", function()
        local x = neap.zeros(1 << 15)
        assert.equal(1, #advice_on(function()
            for _ = 1, 80 do
                x = x + 1
            end
        end))
    end)

    it("goes with its fix", function()
        assert.same({}, advice_on(function()
            local g = neap.graph()
            g:output("position", g:input("position", "f32", { 10, 3 }) + 0.5)
            local p, both = g:compile(), { position = neap.zeros({ 10, 3 }) }
            for _ = 1, 2000 do
                p:run(both, both)
            end
        end))
    end)

    it("spares set-up code, a few large operations, and building a graph", function()
        assert.same({}, advice_on(function()
            local small, large, node = neap.zeros(4), neap.zeros(1 << 18), neap.graph():input("x")
            for _ = 1, 100 do
                small = small * 2 + 1
            end
            for _ = 1, 8 do
                large = large * 2 + 1
            end
            for _ = 1, 1000 do
                node = node + 1
            end
        end))
    end)

    it("tells a callback to use build", function()
        local found = advice_on(function()
            local halve = neap.define_op("halve", { run = function(x) return x * 0.5 end })
            local x = neap.zeros(4)
            local g = neap.graph()
            g:output("x", halve(g:input("x", "f32", { 4 })))
            local p = g:compile()
            for _ = 1, 1500 do
                p:run({ x = x })
            end
        end)
        assert.matches("'build' instead of 'run'", found[1].fix)
    end)
end)

describe("element_loop", function()
    local image = neap.full({ 100, 120 }, 3)

    it("names the line and its tensors, and counts sweeps", function()
        local result = neap.zeros(image.shape)
        local line = here() + 4
        local found = advice_on(function()
            for i = 0, 3 * 12000 - 1 do
                local y, x = i // 120 % 100, i % 120
                result:set(y, x, image:get(y, x) * 2)
            end
        end)
        assert.equal(1, #found)
        local a = found[1]
        assert.same({ "element_loop", line, 3 }, { a.code, a.line, a.count })
        assert.matches("image:get and result:set for one element of f32[100, 120]", a.message, 1, true)
        assert.matches("all of 'result'", a.fix)
        assert.is_true(a.cost_us > 0)
    end)

    it("finds one sweep over a small picture", function()
        local tile = neap.zeros({ 64, 64 })
        assert.equal(1, #advice_on(function()
            for i = 0, 64 * 64 - 1 do
                tile:set(i // 64, i % 64, i)
            end
        end))
    end)

    it("has other words for a line that only reads", function()
        local total = 0
        local found = advice_on(function()
            for i = 0, 11999 do
                total = total + image:get(i // 120, i % 120)
            end
        end)
        assert.matches("image:sum()", found[1].fix, 1, true)
        assert.equal(36000, total)
    end)

    it("goes with its fix, and spares a small table and a few elements in each frame", function()
        assert.same({}, advice_on(function()
            assert.equal(72000, (image * 2):sum():item())
            local curve = neap.zeros({ 1024, 3 })
            for i = 0, 3 * 1024 - 1 do
                curve:set(i // 3, i % 3, i)
            end
            local g = neap.graph()
            g:output("x", g:input("x", "f32", { 64 }) + 1)
            local p, both = g:compile(), { x = neap.zeros(64) }
            for _ = 1, 5000 do
                both.x:set(0, both.x:get(1) + both.x:get(2))
                p:run(both, both)
            end
        end))
    end)
end)

describe("neap.on_advisory", function()
    after_each(function() neap.on_advisory(nil) end)

    it("gets a hot line once, and raises from it", function()
        neap.advisories()
        local calls, x = 0, neap.zeros(2)
        neap.on_advisory(function(a)
            calls = calls + 1
            error(a.code, 0)
        end)
        local function loop()
            for _ = 1, 2000 do
                x = x + 1
            end
        end
        assert.same({ false, "eager_loop" }, { pcall(loop) })
        loop()
        assert.equal(1, calls)
    end)
end)
