local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

describe("a range", function()
    local function policy(options)
        local g = neap.graph()
        g:output("y", g:input("x", "f32", { "N", 2 }):matmul(neap.tensor({ { 1 }, { 10 } })))
        return g:compile(options)
    end

    it("serves every size within it from one plan, without allocating", function()
        local p = policy({ replan = false })
        assert.same({ y = { type = "f32", shape = { 40, 1 } } }, p:prepare({ x = { { max = 40 }, 2 } }))
        for _, count in ipairs({ 40, 1, 0, 17 }) do
            local y = neap.zeros({ count, 1 })
            p:run({ x = neap.full({ count, 2 }, 3) }, { y = y })
            assert.equal(neap.full({ count, 1 }, 33):bytes(), y:bytes())
            assert.same({ 1, 0 }, { p:stats().plans, p:stats().allocations })
        end
    end)

    it("refuses a size outside it under replan = false, and otherwise plans", function()
        local p, free = policy({ replan = false }), policy()
        for _, each in ipairs({ p, free }) do
            each:prepare({ x = { type = "f32", shape = { { min = 2, max = 4 }, 2 } } })
        end
        fails("[5, 2]", function() p:run({ x = neap.zeros({ 5, 2 }) }) end)
        fails("[1, 2]", function() p:run({ x = neap.zeros({ 1, 2 }) }) end)
        holds("f32", { { 11 } }, free:run({ x = neap.tensor({ { 1, 1 } }) }).y)
    end)

    it("must be well formed", function()
        local p = policy()
        fails("'max' must be an integer", function() p:prepare({ x = { { min = 1 }, 2 } }) end)
        fails("did you mean 'max'", function() p:prepare({ x = { { maxx = 4 }, 2 } }) end)
        fails("negative", function() p:prepare({ x = { { max = -1 }, 2 } }) end)
        fails("5", function() p:prepare({ x = { { min = 5, max = 4 }, 2 } }) end)
    end)
end)
