-- The savings that eager_loop and element_loop estimate, against those that their fixes bring.
-- usage: neap run advice_loops.lua
-- It exits with 1 unless each pair is within a factor of 2.
local neap = require "neap"

local ROUNDS = 5

---A slow way and its fix, each of which does one run's work per call.
---@class LoopCase
---@field name string
---@field runs integer
---@field slow fun()
---@field fast fun()

---@param shape integer[]
---@return neap.Tensor
local function noise(shape)
    return neap.coordinates(shape):hash(1, { axis = -1 })
end

---@param name string
---@param shape integer[]
---@param runs integer
---@param step fun(x: neap.Array, y: neap.Array): neap.Array On a line of its own.
---@return LoopCase
local function eager(name, shape, runs, step)
    local x, y, g = noise(shape), noise(shape), neap.graph()
    g:output("z", step(g:input("x", "f32", shape), g:input("y", "f32", shape)) --[[@as neap.Value]])
    local p, inputs, outputs = g:compile({ threads = 1 }), { x = x, y = y }, {}
    return {
        name = name,
        runs = runs,
        slow = function() step(x, y) end,
        fast = function() p:run(inputs, outputs) end,
    }
end

local image, result = noise({ 200, 300 }), neap.zeros({ 200, 300 })

---@type LoopCase[]
local cases = {
    eager("one operation on 4", { 4 }, 20000, function(x, y) return x + y end),
    eager("three on 1,000", { 1000 }, 5000, function(x, y) return x * 0.9 + y * 0.1 end),
    eager("three on 20,000", { 20000 }, 500, function(x, y) return (x - y) * x + 1 end),
    eager("three on 500,000", { 500000 }, 40, function(x, y) return (x * y):max(0.1) - y end),
    eager("tanh on 10,000", { 10000 }, 1000, function(x, y) return (x * 2 + y):tanh() end),
    eager("a layer of 32", { 32, 32 }, 3000, function(x, y) return (x:matmul(y) + 1):relu() end),
    {
        name = "get and set",
        runs = 3,
        slow = function()
            for y = 0, 199 do
                for x = 0, 299 do
                    result:set(y, x, image:get(y, x) * 2 + 1)
                end
            end
        end,
        fast = function() result = image * 2 + 1 end,
    },
    {
        name = "a sum by get",
        runs = 3,
        slow = function()
            local total = 0
            for i = 0, 59999 do
                total = total + image:get(i // 300, i % 300)
            end
        end,
        fast = function() image:sum():item() end,
    },
}

---@param action fun()
---@param runs integer
---@return number microseconds Per run.
local function time(action, runs)
    local start = neap.clock()
    for _ = 1, runs do
        action()
    end
    return (neap.clock() - start) * 1e6 / runs
end

local seen, all_agree = {}, true
print(("%-13s %-20s %12s %12s %6s"):format("code", "case", "estimated us", "measured us", "ratio"))
for _, case in ipairs(cases) do
    local savings = {}
    for round = 1, ROUNDS do
        savings[round] = time(case.slow, case.runs) - time(case.fast, case.runs)
    end
    table.sort(savings)
    local measured, code, estimated = savings[ROUNDS // 2 + 1], "none", 0
    for _, advisory in ipairs(neap.advisories()) do
        if not seen[advisory.line] then
            seen[advisory.line], code, estimated = true, advisory.code, advisory.cost_us
        end
    end
    local ratio = estimated / measured
    all_agree = all_agree and ratio >= 0.5 and ratio <= 2
    print(("%-13s %-20s %12.2f %12.2f %6.2f"):format(code, case.name, estimated, measured, ratio))
end
os.exit(all_agree, true)
