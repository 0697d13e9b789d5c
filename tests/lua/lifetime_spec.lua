local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

local function memory_used()
    return neap.info().memory_used
end

local function collect_all()
    collectgarbage()
    collectgarbage()
end

local function closed(object)
    local _ <close> = object
    return object
end

local function negation(options)
    local g = neap.graph()
    g:output("y", -g:input("x", "f32", { "N" }))
    return g:compile(options), g
end

describe("a closed object", function()
    it("gives back its memory at once", function()
        local t = neap.zeros({ 1 << 20 }, "u8")
        local before = memory_used()
        t:close()
        assert.is_true(before - memory_used() >= 1 << 20)
    end)

    it("may be closed again, and printed", function()
        assert.equal("closed tensor", tostring(closed(closed(neap.tensor(1)))))
    end)

    it("is an error to use", function()
        local t, p, g = closed(neap.tensor({ 1 })), negation()
        local x = g:input("other")
        fails("the tensor is closed", function() return t.shape end)
        fails("the tensor is closed", function() return t + 1 end)
        fails("the tensor is closed", function() p:run({ x = t }) end)
        fails("the tensor is closed", function() p:run({ x = neap.zeros(1) }, { y = t }) end)
        fails("the graph value is closed", function() return -closed(-x) end)
        fails("the pipeline is closed", function() closed(p):stats() end)
        fails("the context is closed", function() g:compile({ context = closed(neap.context()) }) end)
        fails("the graph is closed", function() closed(g):compile() end)
        fails("the value's graph is closed", function() return -x end)
        fails("the value's graph is closed", function() return x.shape end)
    end)
end)

describe("a value", function()
    it("keeps its graph alive", function()
        local x = neap.graph():input("x", "f32", { "N" })
        collect_all()
        assert.same({ "N" }, (x + 1).shape)
    end)
end)

describe("a collected tensor", function()
    it("leaves its memory to a view and to a job", function()
        local g, weak = neap.graph(), setmetatable({}, { __mode = "v" })
        g:output("y", g:input("x", "f32", { 4096 }):sum())
        local function use_and_drop()
            local viewed, fed = neap.full({ 4096 }, 2), neap.full({ 4096 }, 3)
            weak[1], weak[2] = viewed, fed
            return viewed:to("cpu"), g:compile():begin({ x = fed })
        end
        local view, job = use_and_drop()
        collect_all()
        assert.is_nil(next(weak))
        local others = { neap.zeros({ 4096 }), neap.zeros({ 4096 }) } -- would take freed memory
        assert.same({ 8192, 12288 }, { (view + others[1]):sum():item(), job:wait().y:item() })
    end)
end)

describe("a finalizer", function()
    it("gets an error from an object that it brought back", function()
        local kept = {}
        do
            local holder = setmetatable({}, { __gc = function(self) kept = self end })
            holder.tensor, holder.value = neap.tensor(1), neap.graph():input("x")
        end
        collect_all()
        fails("the tensor is closed", function() return kept.tensor + 1 end)
        fails("the value's graph is closed", function() return kept.value + 1 end)
    end)

    it("may compute", function()
        local result
        setmetatable({}, { __gc = function() result = neap.full({ 1 << 20 }, 1):sum() end })
        collect_all()
        holds("f32", 1 << 20, result)
    end)
end)

describe("the collector", function()
    local MEGABYTE = 1 << 20

    for _, mode in ipairs({ "incremental", "generational" }) do
        it("keeps 250 temporaries of 8 MB under 300 MB in " .. mode .. " mode", function()
            local previous = collectgarbage(mode)
            finally(function() collectgarbage(previous) end)
            -- A large heap makes the collector's own pace slow, and old objects outlast its steps.
            local ballast, recent, peak = ("x"):rep(100 * MEGABYTE), {}, 0
            for i = 1, 250 do
                recent[i % 8 + 1] = neap.zeros({ 2 * MEGABYTE })
                peak = math.max(peak, memory_used())
            end
            assert.is_true(peak < 300 * MEGABYTE, ("%d MB"):format(peak // MEGABYTE))
            assert.same({ 100 * MEGABYTE, 8 }, { #ballast, #recent })
        end)
    end

    it("stays within a context's memory limit", function()
        local p = negation({ context = neap.context({ memory_limit = "12M", threads = 1 }) })
        local x = neap.full({ MEGABYTE / 2 }, 1)
        for _ = 1, 40 do
            assert.equal(-1, p:run({ x = x }).y:get(-1))
        end
    end)

    it("counts what graphs and pipelines hold", function()
        local weights, peak = neap.zeros({ MEGABYTE }), 0
        for _ = 1, 100 do
            neap.graph():constant(weights)
            peak = math.max(peak, memory_used())
        end
        assert.is_true(peak < 150 * MEGABYTE, ("%d MB"):format(peak // MEGABYTE))
    end)

    it("is left stopped", function()
        local finalized = false
        collectgarbage("stop")
        finally(function() collectgarbage("restart") end)
        setmetatable({}, { __gc = function() finalized = true end })
        for _ = 1, 20 do
            neap.zeros({ 2 * MEGABYTE })
        end
        assert.is_false(finalized)
    end)
end)
