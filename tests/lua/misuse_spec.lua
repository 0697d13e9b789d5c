-- Calls everything with arguments of the wrong kinds. Each call may succeed or raise a located
-- error; none may crash or leak.
local lfs = require "lfs"
local neap = require "neap"
local support = require "support"

local METHODS = {
    "get", "set", "item", "totable", "bytes", "to", "input", "param", "constant", "dim", "output",
    "call", "files", "save", "compile", "inputs", "params", "outputs", "prepare", "run", "stats",
    "advisories", "info", "range", "copy", "state", "update", "states", "set_state", "reset", "snapshot",
    "restore", "reload", "latency", "start", "begin", "step", "done", "wait", "cancel", "cache_stats",
    "profile", "named", "silence",
}

local function closed(object)
    object:close()
    return object
end

---@return table objects Each takes the place of `self`.
---@return table arguments
local function make_samples()
    local g = neap.graph()
    local value = g:input("x", "f32", { "N" })
    g:output("y", value * g:param("gain", 1) + g:state("f32", 0))
    local tensor, cycle, dead_graph = neap.tensor({ 1, 2 }), {}, neap.graph()
    local orphan = dead_graph:input("x")
    cycle[1], cycle[2] = cycle, cycle
    local objects = { tensor, value, g, g:compile(), neap.context({ threads = 1 }),
        g:compile():begin({ x = tensor }) }
    local trap = setmetatable({}, { __index = error, __len = error, __pairs = error })
    local arguments = table.pack(
        nil, true, 0, -1, 2, 0.5, 0 / 0, math.huge, math.mininteger, math.maxinteger,
        "", "x", "gain", "f32", "a\0b", "%s%n", ":", print, io.stdout, coroutine.create(print),
        {}, { 1, 2 }, { -1 }, { { 1 }, 2 }, { 1, nil, 3 }, { "x" }, { [true] = 1 }, cycle, trap,
        { x = tensor }, { y = tensor }, { x = value }, { x = cycle }, { tensor, value },
        { run = print }, { x = { { max = 2 } } },
        { context = tensor }, { type = 1 }, neap.zeros({ 0, 2 }), neap.tensor(true),
        neap.zeros({ 1, 1, 2, 2 }), neap.tensor({ 1, -9 }, "i64"), neap.graph():input("x"), orphan,
        closed(dead_graph), closed(neap.tensor(1)), closed(g:compile()), table.unpack(objects))
    return objects, arguments
end

local function method_of(object, name)
    local ok, method = pcall(function() return object[name] end)
    return ok and method or nil
end

---@return integer failures
local function call_at_random(label, callee, self, arguments, calls)
    local failures = 0
    for _ = 1, calls do
        local list, count = {}, math.random(0, 4)
        for i = 1, count do
            list[i] = arguments[math.random(arguments.n)]
        end
        if math.random(4) > 1 then
            list[1] = self
        end
        local ok, message = pcall(callee, table.unpack(list, 1, count))
        if not ok then
            failures = failures + 1
            if not message:find("^[^\n]-misuse_spec%.lua:%d+: %S") then
                error(("%s gave an error without a place: %s"):format(label, message))
            end
        end
    end
    return failures
end

local function call_methods()
    local objects, arguments = make_samples()
    local failures = 0
    for _, object in ipairs(objects) do
        for _, name in ipairs(METHODS) do
            local method = method_of(object, name)
            failures = failures + (method and call_at_random(name, method, object, arguments, 400) or 0)
        end
    end
    return failures
end

describe("misuse", function()
    local folder, previous

    -- Some calls succeed in writing a file.
    before_each(function()
        folder, previous = support.folder(), lfs.currentdir()
        assert(lfs.chdir(folder.path))
        math.randomseed(1)
    end)

    after_each(function()
        local _ <close> = folder
        assert(lfs.chdir(previous))
    end)

    it("of the module's functions raises located errors", function()
        local names = {}
        for name, callee in pairs(neap) do
            names[#names + 1] = type(callee) == "function" and name ~= "clock" and name or nil
        end
        table.sort(names)
        for _, name in ipairs(names) do
            local objects, arguments = make_samples()
            assert.is_true(call_at_random(name, neap[name], objects[1], arguments, 60) > 0)
            assert.is_true(call_at_random(name, neap[name], objects[2], arguments, 60) > 0)
        end
    end)

    it("of methods raises located errors, and leaks nothing", function()
        local function settled_memory()
            math.randomseed(2)
            collectgarbage("stop")
            assert.is_true(call_methods() > 1000)
            collectgarbage("restart")
            collectgarbage()
            collectgarbage()
            return neap.info().memory_used
        end
        assert.equal(settled_memory(), settled_memory())
    end)

    it("cannot reach the metatables", function()
        for _, object in ipairs((make_samples())) do
            assert.is_string(getmetatable(object))
        end
    end)
end)
