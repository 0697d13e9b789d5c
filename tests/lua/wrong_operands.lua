-- Finds a correct call of every operation, and puts each wrong value in the place of each parameter
-- in turn, on tensors and in a graph. With a number N as its argument, it tries every Nth.
local hostile = require "hostile"
local neap = require "neap"

local stride = math.tointeger(arg[1] or 1)

local function ones(shape, type)
    return neap.full(shape, 1, type)
end

local TENSORS = { ones({ 2, 2 }), ones({ 1, 1, 2, 2 }), ones({ 2 }), ones({ 2, 2, 3 }), ones({}), ones({ 1 }),
    ones({ 2 }, "i64"), ones({ 2, 2 }, "i64"), ones({ 2, 2 }, "u8"), neap.full({ 2 }, true), ones({ 1, 2, 2, 2 }),
    ones({ 2, 2, 2, 3 }), ones({ 1, 1, 1 }), ones({ 1, 3, 1 }), ones({ 1, 4, 1 }) }
local GUESSES = {
    operand = TENSORS, operands = { { TENSORS[1], TENSORS[1] } }, bool = { true }, int = { 1, 2, 48000 },
    float = { 1, 48000 }, ints = { { 2, 2 }, { 1 }, { 0 } }, floats = { { 1, 1 } }, type = { "f32", "u8" },
    text = { "ij,jk->ik" }, slice = { "0:1" },
    graph = { neap.parse("inputs: {x: {type: f32}}\noutputs: {y: -x}") },
}

local every_kind = {}
for _, kind in ipairs({ "operand", "operands", "bool", "int", "float", "ints", "floats", "type", "choice",
    "choices", "text" }) do
    every_kind[#every_kind + 1] = { name = kind, kind = kind, choices = { "up" }, required = kind == "operand" }
end
local function first(x, ...)
    for i = 1, select("#", ...) do
        tostring((select(i, ...)))
    end
    return x
end
neap.define_op("own_build", { parameters = every_kind, build = first })
neap.define_op("own_run", { parameters = every_kind, run = first, shape = first })

---Arguments by name. They are correct if one of a few hundred guesses is.
local function guess_call(operation)
    local args
    for attempt = 0, 300 do
        args = {}
        for _, parameter in ipairs(operation.parameters) do
            local guesses = parameter.choices or GUESSES[parameter.kind]
            local pick = attempt < #TENSORS and attempt % #guesses + 1 or math.random(#guesses)
            local is_given = parameter.required or attempt > 200 and math.random(2) == 1
            args[parameter.name] = is_given and guesses[pick] or nil
        end
        if pcall(neap[operation.name], args) then
            return args, true
        end
    end
    return args, false
end

local function in_graph(name, args)
    local g <close> = neap.graph()
    g:output("y", (g[name](g, args)))
    local p <close> = g:compile()
    p:run()
end

math.randomseed(1)
local values, turn, calls, correct = hostile.values(), 0, 0, 0
for _, operation in ipairs(neap.ops()) do
    local args, is_correct = guess_call(operation)
    correct = correct + (is_correct and 1 or 0)
    for _, parameter in ipairs(operation.parameters) do
        local label, kept = operation.name .. "'s " .. parameter.name, args[parameter.name]
        for i = 1, values.n do
            turn = turn + 1
            if turn % stride == 0 then
                args[parameter.name], calls = values[i], calls + 2
                hostile.try(label, neap[operation.name], args)
                hostile.try(label, in_graph, operation.name, args)
            end
        end
        args[parameter.name] = kept
    end
end
assert(correct > #neap.ops() * 0.9, correct)
print(("%d calls, beside correct ones of %d operations out of %d"):format(calls, correct, #neap.ops()))
