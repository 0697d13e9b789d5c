-- Wrong values of every kind, and the members of the module's objects, for the tests of misuse.
local neap = require "neap"

local hostile = {}

---@generic T
---@param object T
---@return T
local function closed(object)
    object:close()
    return object
end

---A graph with each kind of port, and its input.
---@return neap.Graph
---@return neap.Value
function hostile.graph()
    local g = neap.graph()
    local x, total = g:input("x", "f32", { "N" }), g:state("total", 0)
    g:update(total, total + x:sum())
    g:output("y", x * g:param("gain", 2))
    return g, x
end

---One object of each class, by the name of the class.
---@return table<string, userdata>
function hostile.objects()
    local g, x = hostile.graph()
    local t = neap.tensor({ 1, 2 })
    return { tensor = t, ["graph value"] = x, graph = g, pipeline = g:compile(),
        context = neap.context({ threads = 1 }), job = g:compile():begin({ x = t }) }
end

---@param object userdata
---@return table<string, function|lightuserdata> members Methods and fields.
---@return table<string, any> metatable
function hostile.members(object)
    local metatable = debug.getmetatable(object)
    return select(2, debug.getupvalue(metatable.__index, 2)), metatable
end

---@param entries table<string, any>
---@return string[]
function hostile.sorted_keys(entries)
    local keys = {}
    for key in pairs(entries) do
        keys[#keys + 1] = key
    end
    table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
    return keys
end

---Arguments are read without metamethods, so each of these ends the test if it is called.
---@param contents table
---@return table
local function trapped(contents)
    local traps = {}
    for event in ("index newindex len pairs call tostring eq lt le concat close"):gmatch("%a+") do
        traps["__" .. event] = function()
            io.stderr:write("the module called __", event, "\n")
            os.exit(false)
        end
    end
    return setmetatable(contents, traps)
end

---A list with a count `n`, which begins with nil.
---@return table
function hostile.values()
    local cycle, named_cycle, deep = {}, {}, {}
    cycle[1], cycle[2], named_cycle.x, named_cycle.shape = cycle, cycle, named_cycle, named_cycle
    for _ = 1, 300 do
        deep = { deep }
    end
    local dead_graph, orphan = hostile.graph()
    local t, foreign = neap.tensor({ 1, 2 }), select(2, hostile.graph())
    local values = table.pack(
        nil, true, false, 0, -1, 3, 9, 0.5, -0.0, 0 / 0, math.huge, -math.huge, 1e300, 5e-324,
        1 << 31, (1 << 32) + 1, 1 << 62, 2.0 ^ 63, math.mininteger, math.maxinteger,
        "", "x", "N", "2", "f32", "a\0b", "\0", "%s%n", "\xff\xfe", "::", ("long"):rep(5000),
        type, io.stdout, coroutine.create(type), debug.upvalueid(hostile.objects, 1),
        {}, { {} }, { 1, 2 }, { -1 }, { 0, 0 }, { 0 / 0 }, { 1 << 62, 1 << 62 }, { math.mininteger },
        { 1, 1, 1, 1, 1, 1, 1, 1, 1 }, { { 1 }, 2 }, { 1, nil, 3 }, { [1 << 40] = 1 }, { [0] = 1 },
        { [1.5] = 1 }, { [true] = 1 }, { [t] = t }, { ["a\0"] = 1 }, { 1, x = 1 }, { "x" }, { type },
        cycle, named_cycle, deep, trapped({}), trapped({ 1, 2 }), trapped({ x = t }),
        setmetatable({ t, t }, { __mode = "v" }), { t, foreign }, { x = foreign },
        neap.zeros({ 0, 2 }), neap.zeros({ 1 << 40, 0 }), neap.tensor(true), neap.zeros({ 1, 1, 2, 2 }),
        neap.tensor({ 1 << 62, -9 }, "i64"), neap.tensor({ 0 / 0, math.huge }), neap.tensor({ 7, 9 }, "u8"),
        orphan, closed(dead_graph))
    for _, change in ipairs({ function(object) return object end, closed }) do
        local objects = hostile.objects()
        for _, class in ipairs(hostile.sorted_keys(objects)) do
            values.n = values.n + 1
            values[values.n] = change(objects[class])
        end
    end
    return values
end

---Calls something that may succeed, or else must raise an error with a place and a cause.
---@param label string
---@param callee function
---@param ... any
---@return boolean succeeded
---@return any result
function hostile.try(label, callee, ...)
    local ok, result = pcall(callee, ...)
    if not ok and not tostring(result):find("^[^\n]-%.lua:%d+: %S") then
        error(("%s gave an error without a place: %s"):format(label, result))
    end
    return ok, result
end

---The default context's memory, once nothing is left that could be freed.
---@return integer
function hostile.settled_memory()
    pcall(neap.zeros, 1 << 50) -- running out of memory frees the plans of immediate operations
    collectgarbage()
    collectgarbage()
    return neap.info().memory_used
end

return hostile
