-- Wherever the module runs a script's code, that code does each thing in turn to each object of the
-- call that waits for it. The call may fail, but what is still open must work, and nothing may leak.
local hostile = require "hostile"
local neap = require "neap"

local YAML = "inputs: {x: {type: f32, shape: [2]}}\noutputs: {y: 'built(ran(x), \"%s\")'}"
local LONG = "a string that is too long for Lua to intern, number %d"

local pending -- { site, deed, scene }, until it has been done

local function visit(site, ...)
    if pending and pending.site == site then
        local case = pending
        pending, case.scene.given = nil, { ... }
        case.deed(case.scene)
    end
    return (...)
end

local function define()
    neap.define_op("built", { parameters = { "x", { name = "note", kind = "text", required = false } },
        build = function(x, _, g) return -visit("build", x, g) end })
    neap.define_op("ran", { shape = function(x) return visit("shape", x) end,
        run = function(x) return visit("run", x) end })
end

local function handler(advisory)
    visit("handler", advisory)
end

local function make_scene()
    local s = { t = neap.tensor({ 1, 2 }), out = neap.zeros(2), g = neap.graph(), other = neap.graph() }
    s.x = s.g:input("x", "f32", { "N" })
    s.g:output("y", s.x:ran():built() * s.g:param("gain", 1) + s.g:state("s", 0))
    s.g:output("wraps", s.x:cast("u8") * s.x:cast("u8"))
    s.p = s.g:compile({ on_advisory = handler })
    s.p:silence("fusion_broken")
    s.p:silence("slow_path")
    s.z, s.inputs, s.outputs = s.other:input("z", "f32", { 2 }), { x = s.t }, { y = s.out, wraps = neap.zeros(2, "u8") }
    s.names = { x = s.t, note = LONG:format(1) }
    return s
end

local function job_of(s, launch)
    s.job = s.p[launch](s.p, s.inputs, s.outputs)
    return s.job
end

-- The calls, by the site that they reach.
local CALLS = {
    build = {
        function(s) return neap.built(s.names) end,
        function(s) s.names.x = s.x; return neap.built(s.names) end,
        function() return neap.parse(YAML:format("note")) end,
    },
    shape = {
        function(s) return neap.ran(s.t:reshape({ 1, 2 })) end,
        function(s) return s.z:ran() end,
        function() return neap.parse(YAML:format("note")) end,
        function(s) return s.p:prepare({ x = 2 }) end,
        function(s) return s.p:run(s.inputs) end,
        function(s) return job_of(s, "start"):wait() end,
        function(s)
            local case = pending
            pending = nil
            s.p:prepare({ x = 2 })
            pending = case
            s.p:reload(s.g)
        end,
        function(s) return s.p:profile(s.inputs, { runs = 1 }) end,
    },
    run = {
        function(s) return s.t:ran() end,
        function(s) return s.p:run(s.inputs, s.outputs) end,
        function(s) return s.p:run(s.inputs) end,
        function(s) return job_of(s, "start"):wait() end,
        function(s) return job_of(s, "begin"):step(1e6) end,
        function(s) local job = job_of(s, "start"); repeat until job:done() end,
    },
    handler = {
        function(s) for _ = 1, 100 do s.p:run(s.inputs, s.outputs) end end,
        function(s) for _ = 1, 100 do job_of(s, "begin"):wait() end end,
    },
}

local function close_all(s)
    for _, key in ipairs(hostile.sorted_keys(s)) do
        if type(s[key]) == "userdata" then
            s[key]:close()
        end
    end
end

local function drop_all(s)
    for _, entries in ipairs({ s.inputs, s.outputs, s.names, s }) do
        for key in pairs(entries) do
            entries[key] = nil
        end
    end
    collectgarbage()
    collectgarbage()
end

local function use_given(s)
    for _, given in ipairs(s.given) do
        local class = getmetatable(given)
        if class == "graph" then
            pcall(given.output, given, "stolen", s.given[1])
            pcall(given.input, given, "added", "f32", {})
            pcall(function() given:compile():run({ x = s.t }) end)
        elseif class == "tensor" or class == "graph value" then
            pcall(function() return (given + given).shape, given + s.z end)
        end
    end
end

local function recurse()
    neap.define_op("deep", { run = recurse })
    neap.tensor(1):deep()
end

local DEEDS = {
    close_all, drop_all, use_given, define,
    function(s) close_all(s); neap.zeros(1); collectgarbage() end,
    function(s) for _, given in ipairs(s.given) do pcall(function() given:close() end) end end,
    function() error("stop") end,
    function() error(setmetatable({}, { __tostring = error }), 0) end,
    function() error() end,
    function() coroutine.yield() end,
    function() neap.zeros(1 << 50) end,
    recurse,
    function(s) local _ <close> = setmetatable({}, { __close = function() close_all(s) end }); error("stop") end,
    function(s) coroutine.wrap(function() s.p:run(s.inputs); coroutine.yield() end)() end,
    function(s) setmetatable({}, { __gc = function() close_all(s); define() end }); collectgarbage() end,
    function(s) s.t:set(0, 5); s.out:set(0, 5) end,
    function(s) s.g:output("more", s.x:ran():built()) end,
    function(s) s.other:output("more", s.other:call(s.other, { s.z })) end,
    function(s) s.other:output("more", s.z:ran()); s.other:compile():run({ z = s.t }) end,
    function(s) s.g:compile():run(s.inputs, s.outputs) end,
    function(s) s.p:run(s.inputs, s.outputs) end,
    function(s) s.p:start(s.inputs) end,
    function(s) s.p:prepare({ x = 3 }) end,
    function(s) s.p:reload(neap.parse("outputs: {a: 1, b: 2}")) end,
    function(s) s.p:set("gain", 3); s.p:set_state("s", s.p:state("s")) end,
    function(s) s.p:restore(s.p:snapshot()) end,
    function(s) s.job:step(0) end,
}
for _, name in ipairs({ "close", "reset", "stats", "advisories", "outputs" }) do
    DEEDS[#DEEDS + 1] = function(s) s.p[name](s.p) end
end
for _, name in ipairs({ "close", "cancel", "wait", "done" }) do
    DEEDS[#DEEDS + 1] = function(s) s.job[name](s.job) end
end

local function check_aftermath(s)
    if s.given and s.t then
        use_given(s)
    end
    if s.job then
        s.job:close()
    end
    collectgarbage()
    if tostring(s.p):find("^pipeline") and #s.p:inputs() == 1 then
        s.p:set("gain", 1)
        assert(s.p:run({ x = neap.tensor({ 3, 4 }) }).y:get(1) == -4)
    end
end

local function play(site, call, deed)
    local s = make_scene()
    pending = { site = site, deed = deed, scene = s }
    local thread = coroutine.create(call)
    local ok, message = coroutine.resume(thread, s)
    assert(not pending, "a call did not reach " .. site)
    assert(coroutine.status(thread) == "dead", "a yield got through")
    assert(ok or site == "handler" or message:find("^[^\n]-%.lua:%d+: %S"), message)
    check_aftermath(s)
end

local function play_all(every)
    local turn = 0
    for _, site in ipairs(hostile.sorted_keys(CALLS)) do
        for _, call in ipairs(CALLS[site]) do
            for _, deed in ipairs(DEEDS) do
                turn = turn + 1
                if turn % every == 0 then
                    define()
                    play(site, call, deed)
                end
            end
        end
    end
    return turn // every
end

local function settle()
    hostile.settled_memory()
    neap.define_op("deep", { run = type })
    define()
    return hostile.settled_memory()
end

neap.silence("eager_loop")
play_all(#DEEDS + 1)
local before = settle()
local cases = play_all(1)
local growth = settle() - before
assert(growth < 32 << 10, growth) -- the module's tables may have doubled
print(cases .. " cases")
