-- Graphs as attributes, and graphs that are written out inside others.
local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

local text = [[
graphs:
  scale:
    inputs: {frame: f32}
    params: {offset: 0, gain: 1}
    constants: {ones: {value: 1, shape: [20]}}
    state: {count: {next: count + 1}}
    outputs: {y: frame * gain * mean(ones) + offset + count}
inputs: {x: f32}
params: {level: 10}
nodes:
  y: blocks(x, graph=scale, size=2, gain=level)
  z: {op: blocks, inputs: [x], graph: scale, size: 2}
  w: scale(x, offset=5)
outputs: [y, z, w]
]]

local function assert_runs(g)
    local p = g:compile()
    local outputs = p:run({ x = neap.tensor({ 1, 2, 3, 4 }) })
    holds("f32", { 0, 10, 20, 31 }, outputs.y)
    holds("f32", { 0, 1, 2, 4 }, outputs.z)
    holds("f32", { 6, 7, 8, 9 }, outputs.w)
    assert.same({ 1, 1 }, { p:latency(), p:stats().latency })
end

describe("a graph as an attribute", function()
    it("is named in YAML, and comes back after saving", function()
        local folder <close> = support.folder()
        assert_runs(neap.parse(text))
        neap.parse(text):save(folder("saved.yaml"))
        assert_runs(neap.load(folder("saved.yaml")))
    end)

    it("is an object in Lua", function()
        local inner = neap.parse("inputs: {frame: f32}\nparams: {gain: 1}\noutputs: {y: frame * gain}")
        local x = neap.tensor({ 1, 2, 3, 4 })
        holds("f32", { 0, 3, 6, 9 }, support.through_graph(x, function(v)
            return v:blocks({ graph = inner, size = 2, gain = 3 })
        end))
        fails("graph", function() return x + inner end)
    end)

    it("has its mistakes placed", function()
        local function parse_with(old, new) neap.parse((text:gsub(old, new))) end
        local function refused(words, old, new)
            assert.matches(words, select(2, pcall(parse_with, old, new)))
        end
        refused(":11:22: .*no 'scael' under 'graphs'; did you mean 'scale'", "graph=scale", "graph=scael")
        refused(":11:%d+: .*'gian'", "gain=level", "gian=level")
        refused("^[^\n]*:7:18: [^\n]*did you mean 'frame'%?$", "y: frame", "y: frme")
    end)
end)
