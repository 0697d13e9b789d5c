-- A finalizer closes a call's objects, and computes, at each of the call's allocations in turn.
-- The call must give the right result, or say that something is closed. This runs without busted,
-- whose heap is too large to collect at every allocation.
local neap = require "neap"

local countdown, victims = -1, {}
local trap = {}
function trap.__gc()
    countdown = countdown - 1
    if countdown == 0 then
        neap.tensor({ 5, 6, 7 }):top_k(1)
        for _, victim in ipairs(victims) do
            victim:close()
        end
    end
    setmetatable({}, trap)
end

local function survives(make, use)
    local moment = 0
    repeat
        moment = moment + 1
        victims = { make() }
        countdown = moment
        local ok, message = pcall(use, table.unpack(victims))
        local was_interrupted = countdown <= 0
        countdown = -1
        assert(ok or message:find("is closed"), message)
    until not was_interrupted
    assert(moment > 2, "the collector did not run during the call")
end

local function make_tensor()
    return neap.full({ 4, 5 }, 3)
end

local function make_graph()
    local g = neap.graph()
    local x = g:input("x", "f32", { "N", 5 })
    g:output("y", -x)
    g:output("z", x * g:param("gain", { 2 }))
    return g, x
end

local function make_pipeline()
    return make_graph():compile(), make_tensor()
end

neap.define_op("twice", { run = function(x) return x + x end })
neap.define_op("doubled", { build = function(x) return x + x end })

collectgarbage("incremental", 1, 400, 30)
collectgarbage()
setmetatable({}, trap)

survives(make_tensor, function(t) assert(t:totable()[4][5] == 3) end)
survives(make_tensor, function(t) assert(#t:bytes() == 80 and t.shape[2] == 5) end)
survives(make_tensor, function(t) assert((t + t + { 1 }):get(3, 4) == 7) end)
survives(make_tensor, function(t) assert(select(5, t:channels()):get(3) == 3) end)
survives(make_graph, function(_, x) assert(select(5, x:channels()).shape[1] == "N") end)
survives(make_graph, function(g) assert(g:params()[1].default[1] == 2) end)
survives(make_graph, function(g) assert(g:compile():outputs()[2].name == "z") end)
survives(make_graph, function(g)
    local outer = neap.graph()
    assert(outer:call(g, { outer:input("x", "f32", { 2, 5 }) }).z.type == "f32")
end)
survives(make_pipeline, function(p, t) assert(p:run({ x = t }).z:get(3, 4) == 6) end)
survives(make_pipeline, function(p, t) assert(p:prepare({ x = t }).y.shape[1] == 4) end)
survives(make_pipeline, function(p, t) assert(p:start({ x = t }):wait().z:get(3, 4) == 6) end)
survives(make_pipeline, function(p) assert(#p:snapshot() > 0 and #p:states() == 0) end)
survives(make_tensor, function(t) assert(t:copy():twice():get(3, 4) == 6) end)
survives(make_graph, function(_, x) assert(x:doubled().type == "f32") end)
survives(function() return make_graph():compile():begin({ x = make_tensor() }) end,
    function(job) assert(job:wait().z:get(3, 4) == 6) end)
survives(neap.context, function(context) assert(context:info().isas[1] == "scalar") end)
