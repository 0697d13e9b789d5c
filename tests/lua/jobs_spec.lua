local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

local SIZE = 256
local ones = neap.full({ SIZE, SIZE }, 1)

---A product of many tiles, which counts its runs.
local function squaring(options)
    local g = neap.graph()
    local x, runs = g:input("x", "f32", { SIZE, SIZE }), g:state("runs", 0)
    g:update(runs, runs + 1)
    g:output("y", x:matmul(x))
    g:output("corner", x:slice("0, 0"))
    return g:compile(options)
end

local function assert_squared(outputs)
    assert.equal(neap.full({ SIZE, SIZE }, SIZE):bytes(), outputs.y:bytes())
    holds("f32", 1, outputs.corner)
end

describe("a job", function()
    for _, threads in ipairs({ 1, 3 }) do
        local options = { context = neap.context({ threads = threads }) }

        it("runs in the background on " .. threads .. " threads", function()
            local p = squaring(options)
            local job = p:start({ x = ones })
            repeat until job:done()
            holds("f32", 1, p:state("runs"))
            assert_squared(job:wait())
            assert.equal(job:wait(), job:wait())
            assert_squared(p:start({ x = ones }):wait())
        end)

        it("advances only in steps on " .. threads .. " threads", function()
            local outputs = { y = neap.zeros({ SIZE, SIZE }) }
            local y, job, steps = outputs.y, squaring(options):begin({ x = ones }, outputs), 1
            assert.is_false(job:done())
            assert.equal(0, y:sum():item())
            while not job:step(0) do
                steps = steps + 1
            end
            assert.is_true(steps > 1 and job:step(1))
            assert.equal(y, outputs.y)
            assert_squared(outputs)
            assert.equal(outputs, job:wait())
        end)
    end

    it("keeps its pipeline from other runs and from changes", function()
        local p = squaring()
        local job = p:begin({ x = ones })
        fails("running", function() p:run({ x = ones }) end)
        fails("running", function() p:start({ x = ones }) end)
        fails("running", function() p:reset() end)
        fails("running", function() p:reload(neap.graph()) end)
        p:set({})
        assert_squared(job:wait())
        holds("f32", 1, p:state("runs"))
    end)

    it("leaves the state as it was if it is cancelled, closed or collected", function()
        local p = squaring()
        for _, launch in ipairs({ p.start, p.begin }) do
            local job = launch(p, { x = ones })
            job:cancel()
            assert.is_true(job:done())
            fails("cancelled", function() job:wait() end)
            fails("cancelled", function() job:step(1) end)
            do
                local closing <close> = launch(p, { x = ones })
                job = closing
            end
            fails("the job is closed", function() job:done() end)
            launch(p, { x = ones })
            collectgarbage()
        end
        holds("f32", 0, p:state("runs"))
    end)

    it("outlives its pipeline, context and inputs", function()
        local context, x = neap.context({ threads = 2 }), ones:copy()
        local p = squaring({ context = context })
        local job = p:start({ x = x })
        p:close()
        context:close()
        x:close()
        collectgarbage()
        assert_squared(job:wait())
    end)

    it("reports a failure in step and wait", function()
        local g = neap.graph()
        g:output("y", g:input("x"):gather(g:input("i")))
        local job = g:compile():start({ x = neap.tensor({ 1, 2 }), i = neap.tensor({ 0, 9 }, "i32") })
        repeat until job:done()
        fails("range", function() job:step(1) end)
        fails("range", function() job:wait() end)
    end)

    it("checks its arguments", function()
        local p = squaring()
        fails("input 'x' is missing", function() p:start() end)
        fails("must be a table", function() p:begin({ x = ones }, 5) end)
        fails("[3]", function() p:start({ x = neap.zeros({ 3 }) }) end)
        local job <close> = p:begin({ x = ones })
        fails("must be a number", function() job:step() end)
        fails("at least 0", function() job:step(-1) end)
        fails("at least 0", function() job:step(0 / 0) end)
        assert.is_true(job:step(math.huge))
    end)
end)
