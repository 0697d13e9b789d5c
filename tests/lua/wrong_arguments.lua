-- Starts from a correct call of every function, method, field and metamethod, and puts each wrong
-- value in the place of each argument, option and list entry in turn.
local hostile = require "hostile"
local lfs = require "lfs"
local neap = require "neap"

local YAML = "inputs: {x: {type: f32, shape: [N]}}\noutputs: {y: -x}"

local function same(x)
    return x
end

-- Each gives the arguments, or those after the object.
local function none() end
local CALLS = {
    tensor = function() return { { 1, 2 }, { 3, 4 } }, "f32" end,
    zeros = function() return { 2, 1 }, "u8" end,
    full = function() return { 2, 1 }, 1, "i8" end,
    from_bytes = function() return "ab", "bool", { 2 } end,
    read = function(o) return "sample.npy", { context = o.context } end,
    write = function() return "a.wav", neap.zeros({ 2, 1 }), { rate = 8000, encoding = "i16", quality = 9 } end,
    graph = function(o) return { context = o.context } end,
    load = function(o) return "sample.yaml", { context = o.context } end,
    parse = function(o) return YAML, { context = o.context, path = "a.yaml" } end,
    context = function()
        return { threads = 1, isa = "scalar", jit = false, fusion = "on", device = "cpu", arena = true,
            memory_limit = "9M", flush_denormals = true, ignore_environment = true, tuning_file = false,
            limits = { nodes = 9, plans = 2 }, tuning = { block_bytes = 1 << 16 } }
    end,
    info = function(o) return o.context end,
    cache_stats = function(o) return o.context end,
    clear_cache = function(o) return o.context end,
    ops = function() return "add" end,
    define_op = function()
        return "own", { run = same, shape = same, help = "Its help.", results = { "a", "b" }, parameters = { "x",
            { name = "by", kind = "floats", default = { 0.5 }, help = "" },
            { name = "how", choices = { "up" }, required = false } } }
    end,
    silence = function() return "eager_loop" end,
    on_advisory = function() return same end,
    clock = none, advisories = none,

    ["tensor.get"] = function() return 0 end,
    ["tensor.set"] = function() return 0, 1 end,
    ["tensor.to"] = function(o) return "cpu", o.context end,
    ["graph value.named"] = function() return "a" end,
    ["graph value.silence"] = function() return "wide_type" end,
    ["graph.input"] = function() return "a", { "f32", "u8" }, { "M", 2 } end,
    ["graph.param"] = function() return "a", { 1 }, { type = "f32", min = 0, max = 2, description = "A." } end,
    ["graph.state"] = function() return "a", 0, { type = "f32", shape = { "N" } } end,
    ["graph.update"] = function(o) return o.graph:state("a", 0), 1 end,
    ["graph.constant"] = function() return { 1, 2 } end,
    ["graph.dim"] = function() return "N" end,
    ["graph.output"] = function(o) return "z", o["graph value"] end,
    ["graph.call"] = function(o) return neap.parse(YAML), { x = o["graph value"] } end,
    ["graph.save"] = function() return "a.yaml" end,
    ["graph.silence"] = function() return "wide_type", "x" end,
    ["graph.compile"] = function(o)
        o["graph value"]:neg():named("minus")
        return { context = o.context, device = "cpu", fusion = "on", threads = 1, replan = true,
            budget_ms = 1, on_advisory = same, check_finite = true, fallback = true, taps = { "minus" } }
    end,
    ["pipeline.prepare"] = function() return { x = { type = "f32", shape = { { min = 1, max = 2 } } } } end,
    ["pipeline.run"] = function(o) return { x = o.tensor }, { y = neap.zeros(2) } end,
    ["pipeline.set"] = function() return "gain", 1 end,
    ["pipeline.state"] = function() return "total", neap.tensor(0) end,
    ["pipeline.set_state"] = function() return "total", 1 end,
    ["pipeline.restore"] = function(o) return o.pipeline:snapshot() end,
    ["pipeline.reload"] = function() return neap.parse(YAML) end,
    ["pipeline.silence"] = function() return "wide_type", "x" end,
    ["pipeline.profile"] = function(o) return { x = o.tensor }, { runs = 1 } end,
    ["job.step"] = function() return 1 end,
    __index = function() return "close" end,
    __newindex = function() return "shape", 1 end,
}
CALLS["pipeline.start"], CALLS["pipeline.begin"] = CALLS["pipeline.run"], CALLS["pipeline.run"]

-- These have no correct call on the sample objects.
local ALWAYS_FAIL = { __newindex = true, __lt = true, __le = true, item = true, __band = true, __bor = true,
    __bxor = true, __bnot = true, __shl = true, __shr = true }

---Adds the path of keys to each entry of a table, and to each within those.
local function list_places(entries, path, places)
    for _, key in ipairs(hostile.sorted_keys(entries)) do
        places[#places + 1] = table.move(path, 1, #path, 1, { [#path + 1] = key })
        if type(entries[key]) == "table" then
            list_places(entries[key], places[#places], places)
        end
    end
    return places
end

local function put(entries, place, value)
    for i = 1, #place - 1 do
        entries = entries[place[i]]
    end
    entries[place[#place]] = value
end

---Makes each object when it is first asked for.
local function lazy_objects()
    local makers = {
        tensor = function() return neap.tensor({ 1, 2 }) end,
        graph = function(o) return o["graph value"] and o.graph end,
        ["graph value"] = function(o)
            local g, x = hostile.graph()
            o.graph = g
            return x
        end,
        pipeline = function(o) return o.graph:compile() end,
        context = function() return neap.context({ threads = 1, memory_limit = "64M" }) end,
        job = function(o) return o.pipeline:begin({ x = o.tensor }) end,
    }
    return setmetatable({}, { __index = function(o, class)
        o[class] = makers[class](o)
        return rawget(o, class)
    end })
end

local calls, refusals = 0, 0

local function sweep(label, callee, make)
    local correct = { make(lazy_objects()) }
    local ok, message = pcall(callee, table.unpack(correct))
    assert(ok or ALWAYS_FAIL[label:match("[%w_]+$")], ("%s has no correct call: %s"):format(label, message))
    local places, values = list_places({ make(lazy_objects()) }, {}, { { #correct + 1 } }), hostile.values()
    for _, place in ipairs(places) do
        local args
        for i = 1, values.n do
            args = args or { make(lazy_objects()) }
            put(args, place, values[i])
            calls = calls + 1
            if hostile.try(label, callee, table.unpack(args, 1, #correct + 1)) then
                args = nil
            else
                refusals = refusals + 1
            end
        end
    end
    hostile.try(label, callee)
end

local operations = {}
for _, operation in ipairs(neap.ops()) do
    operations[operation.name] = true
end

local function sweep_class(class, sample)
    local members, metatable = hostile.members(sample)
    for _, entries in ipairs({ members, metatable }) do
        for _, name in ipairs(hostile.sorted_keys(entries)) do
            local label, member = class .. "." .. name, entries[name]
            local make = CALLS[label] or entries == metatable and (CALLS[name] or function() return 1 end) or none
            if type(member) == "userdata" then
                sweep(label, function(object) return metatable.__index(object, name) end,
                    function(o) return o[class] end)
            elseif type(member) == "function" and not operations[name] then
                sweep(label, member, function(o) return o[class], make(o) end)
            end
        end
    end
end

local folder = os.tmpname()
assert(os.remove(folder) and lfs.mkdir(folder) and lfs.chdir(folder))
neap.write("sample.npy", neap.tensor(1))
neap.parse(YAML):save("sample.yaml")

local samples = hostile.objects()
for _, class in ipairs(hostile.sorted_keys(samples)) do
    sweep_class(class, samples[class])
end
sweep("the module's __index", getmetatable(neap).__index, function()
    neap.define_op("own", { run = same })
    return {}, "own"
end)
for _, name in ipairs(hostile.sorted_keys(neap)) do
    if type(neap[name]) == "function" and not operations[name] and name ~= "own" then
        sweep(name, neap[name], CALLS[name] or none)
    end
end

for name in lfs.dir(".") do
    os.remove(name)
end
assert(os.remove(folder))
assert(refusals > calls // 2)
assert(hostile.graph():compile():run({ x = neap.tensor({ 3 }) }).y:item() == 6)
print(("%d calls, of which %d were refused"):format(calls, refusals))
