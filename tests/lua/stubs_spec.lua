-- The stubs for editors declare what the module has: its calls, and the fields of what they return.
local hostile = require "hostile"
local neap = require "neap"

---@return table<string, { parents: string, members: table<string, boolean> }> classes
local function read_stubs()
    local classes, by_variable, latest = {}, {}, nil
    for _, file in ipairs({ "neap.lua", "operations.lua" }) do
        for line in io.lines(os.getenv("NEAP_SOURCE_DIR") .. "/lua/stubs/" .. file) do
            local class, parents = line:match("^%-%-%-@class ([%w._]+)(.*)")
            local field, variable = line:match("^%-%-%-@field ([%w_]+)"), line:match("^local (%w+) = {}")
            local owner, name = line:match("^function (%w+)[.:]([%w_]+)")
            if class then
                latest = { parents = parents, members = {} }
                classes[class] = latest
            elseif field then
                latest.members[field] = true
            elseif variable then
                by_variable[variable] = latest
            elseif owner then
                local members = by_variable[owner].members
                members[name] = true
            end
        end
    end
    return classes
end

local classes = read_stubs()

local function declared(class, members)
    members = members or {}
    for name in pairs(classes[class].members) do
        members[name] = true
    end
    for parent in classes[class].parents:gmatch("[%w._]+") do
        declared(parent, members)
    end
    return members
end

---The keys of one table that the other lacks.
local function missing(keys, from)
    local names = {}
    for _, key in ipairs(hostile.sorted_keys(keys)) do
        names[#names + 1] = type(key) == "string" and rawget(from, key) == nil and key or nil
    end
    return names
end

describe("the stubs", function()
    it("declare the module's functions, and no others", function()
        assert.same({}, missing(neap, declared("neap")))
        assert.same({}, missing(declared("neap"), neap))
    end)

    it("declare each object's methods and fields, and no others", function()
        for kind, object in pairs(hostile.objects()) do
            local stubbed = declared("neap." .. kind:match("%a+$"):gsub("^.", string.upper))
            local members = hostile.members(object)
            assert.same({}, missing(stubbed, members), kind)
            -- g:NAME() takes any operation, but is offered only for those that need no tensor.
            assert.same({}, missing(members, kind == "graph" and declared("neap.Operations", stubbed) or stubbed), kind)
        end
    end)

    it("declare the fields of the tables that calls return", function()
        local g = neap.parse("inputs: {x: {type: u8, shape: [2]}}\n"
            .. "params: {k: {default: 1, min: 0, max: 2, description: K}}\noutputs: {y: (x + x) * k}")
        local p = g:compile()
        for class, sample in pairs({
            Spec = p:prepare().y, Stats = p:stats(), Port = g:params()[1], Advisory = p:advisories()[1] or false,
            Profile = p:profile(), Step = p:profile()[1], Info = neap.info(), Limits = neap.info().limits,
            Tuning = neap.info().tuning, CacheStats = neap.cache_stats(), Operation = neap.ops("sobel"),
            Parameter = neap.ops("sobel").parameters[2],
        }) do
            assert.same({}, missing(sample, declared("neap." .. class)), class)
        end
    end)
end)
