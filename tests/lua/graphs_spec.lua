local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

local SCALE = [[
name: scale
description: Multiplies and negates.
inputs: {x: {type: f32, shape: [N]}}
params: {gain: 2}
nodes:
  scaled: x * gain
  negated: -x
outputs: [scaled, negated]
]]

describe("a graph", function()
    it("knows the types and shapes of its values", function()
        local g = neap.graph()
        local image = g:input("image", "u8", { "H", "W", 3 })
        assert.equal("u8", image.type)
        assert.same({ "H", "W", 3 }, image.shape)
        local sums = image:sum(1)
        assert.equal("i64", sums.type)
        assert.same({ "H", 3 }, sums.shape)
        assert.equal("graph value i64[H, 3]", tostring(sums))
        local anything = g:input("anything")
        assert.is_nil(anything.type)
        assert.is_nil(anything.shape)
    end)

    it("accepts each of an input's types, and no other", function()
        local g = neap.graph()
        local x = g:input("x", { "u8", "uint16" }, { -1 })
        assert.same({ "u8", "u16" }, x.type)
        g:output("y", x:to_float())
        local p = g:compile()
        holds("f32", { 1 }, p:run({ x = neap.tensor({ 255 }, "u8") }).y)
        holds("f32", { 0, 1 }, p:run({ x = neap.tensor({ 0, 65535 }, "u16") }).y)
        fails("f32", function() p:run({ x = neap.tensor({ 1 }) }) end)
    end)

    it("uses a dimension as a number", function()
        local g = neap.graph()
        local x = g:input("x", "f32", { "N", 2 })
        g:output("y", (x * g:dim("N")):reshape({ 2, "N" }))
        holds("f32", { { 3, 3, 3 }, { 3, 3, 3 } }, g:compile():run({ x = neap.full({ 3, 2 }, 1) }).y)
        fails("'M'", function() g:dim("M") end)
    end)

    it("holds constants, and may have no input", function()
        local g = neap.graph()
        g:output("y", g:constant(neap.tensor({ 1, 2 }, "u8")) + g:constant({ 3, 4 }))
        holds("u8", { 4, 6 }, g:compile():run().y)
    end)

    it("lists its ports", function()
        local g = neap.graph()
        local x = g:input("x", "i32", { "N" })
        local step = g:param("step", { 1 }, { type = "i32", min = 0, description = "How far." })
        g:output("y", x + step)
        for _, owner in ipairs({ g, g:compile() }) do
            assert.same({ { name = "x", type = "i32", shape = { "N" } } }, owner:inputs())
            assert.same({ { name = "y", type = "i32", shape = { "N" } } }, owner:outputs())
            assert.same({ {
                name = "step", type = "i32", shape = { 1 }, default = { 1 }, min = 0,
                description = "How far.",
            } }, owner:params())
        end
    end)

    it("calls another, by name or in order", function()
        local scale = neap.parse(SCALE)
        holds("f32", { 3, 6 }, support.through_graph(neap.tensor({ 1, 2 }), function(x, g)
            local first = g:call(scale, { x })
            return g:call(scale, { x = first.scaled, gain = 2 }).scaled + first.negated
        end))
    end)

    it("saves to YAML that loads back", function()
        local folder <close> = support.folder()
        local g = neap.graph()
        local x = g:input("x", "f32", { "N" })
        g:output("y", (x * x + x * x) * g:param("gain", 0.5) - neap.tensor({ 1, 2 }))
        g:save(folder("saved.yaml"))
        local loaded = neap.load(folder("saved.yaml"))
        assert.equal(folder("saved.yaml"), loaded:files()[1])
        assert.same({}, g:files())
        holds("f32", { 8, 14 }, loaded:compile():run({ x = neap.tensor({ 3, 4 }) }).y)
    end)

    it("has the name and description of its YAML", function()
        local g = neap.parse(SCALE)
        assert.same({ "scale", "Multiplies and negates." }, { g.name, g.description })
    end)

    it("puts the script's line in front of a YAML error", function()
        fails("bad.yaml:2:", function()
            neap.parse("nodes:\n  y: frobnicate(1)\noutputs: [y]", { path = "bad.yaml" })
        end)
        fails("nowhere.yaml", function() neap.load("nowhere.yaml") end)
    end)

    it("names a node after its operation and the variables that it reads", function()
        local g = neap.graph()
        local pair, triple = g:input("a", "f32", { 2 }), g:input("b", "f32", { 3 })
        local message = fails("node 'sub(left, right)'", function()
            local left, right = pair, triple
            return left - right
        end)
        assert.equal(1, select(2, message:gsub("graphs_spec.lua:", "")))
        fails("node 'mul(_, right)'", function()
            local right = triple
            return -pair * right
        end)
    end)

    it("names both the run and the node when a run fails", function()
        local g = neap.graph()
        local line = debug.getinfo(1, "l").currentline + 1
        g:output("y", g:input("x", "f32", { "N" }):reshape({ 2, 2 }))
        local p = g:compile()
        fails(("graphs_spec.lua:%d: node 'reshape'"):format(line), function()
            p:run({ x = neap.zeros({ 3 }) })
        end)
    end)

    it("reports the whole path of a script, and looks past C functions", function()
        local path = ("folder/"):rep(20) .. "script.lua"
        local script = assert(load("\nreturn pcall(require('neap').zeros, 'x')", "@" .. path))
        assert.equal(path .. ":2:", select(2, script()):match("^%S+"))
    end)

    it("refuses values of another graph", function()
        local g, other = neap.graph(), neap.graph()
        local x, stranger = g:input("x", "f32", { 1 }), other:input("x", "f32", { 1 })
        fails("another graph", function() return x + stranger end)
        fails("another graph", function() neap.concat({ x, stranger }, 0) end)
        fails("another graph", function() g:abs(stranger) end)
        fails("another graph", function() g:output("y", stranger) end)
        fails("another graph", function() g:call(neap.parse(SCALE), { stranger }) end)
    end)

    it("explains a bad declaration", function()
        local g = neap.graph()
        g:input("x", "f32", { 1 })
        fails("'x'", function() g:param("x", 1) end)
        fails("a size or a name, not a table", function() g:input("y", "f32", { { 1 } }) end)
        fails("list of types is empty", function() g:input("y", {}) end)
        fails("did you mean 'description'?", function() g:param("y", 1, { descripton = "" }) end)
        fails("declared as u8", function() g:param("y", neap.tensor(1), { type = "u8" }) end)
        fails("must be a graph value, not a tensor", function() g:output("y", neap.tensor(1)) end)
        fails("before the ':' must be a graph", function() g.input("y", "f32") end)
    end)
end)
