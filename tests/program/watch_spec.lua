local program = require "program"
local succeeds, fails = program.succeeds, program.fails

local counter = [[
graphs: {part: part.yaml}
params: {offset: %d}
state:
  count: {type: f32, shape: [], init: 0, next: more}
nodes:
  more: part(count)
  y: more + offset
outputs: [y]
]]
local part = "inputs: {x: {type: f32, shape: []}}\nnodes:\n  y: x + %d\noutputs: [y]\n"

---Waits until the end of what the program has printed, or said, matches a pattern.
---@param name string "out" or "err"
---@param pattern string
local function expect(name, pattern)
    for _ = 1, 3000 do
        if (program.read(name) or ""):find(pattern .. "$") then
            return
        end
        succeeds("sleep 0.02")
    end
    error(("no '%s' in: %s%s"):format(pattern, program.read("out"), program.read("err")))
end

---@param arguments string
local function start(arguments)
    succeeds(("timeout 120 neap run --watch %s >out 2>err & echo $! >pid"):format(arguments))
end

---Saves as many editors do, by renaming a new file.
---@param name string
---@param contents string
local function save(name, contents)
    program.write("saving", contents)
    succeeds("mv saving " .. name)
end

describe("neap run --watch", function()
    before_each(function()
        program.enter()
        program.write("g.yaml", counter:format(0))
        program.write("part.yaml", part:format(1))
    end)
    after_each(function()
        program.shell("test -f pid && kill $(cat pid)")
        program.leave()
    end)

    it("keeps the state through good and bad edits of any file", function()
        start("g.yaml")
        expect("out", " 1\n")
        program.write("part.yaml", part:format(10))
        expect("out", " 11\n")
        save("g.yaml", "nodes: {y: no_such_operation(1)}\noutputs: [y]\n")
        expect("err", "g.yaml:1:.*no_such_operation.*waiting for a change\n")
        save("g.yaml", counter:format(500))
        expect("out", " 11\n[^\n]* 521\n")
    end)

    it("waits for a file that the graph lacks", function()
        succeeds("rm part.yaml")
        start("g.yaml -p 7 --json")
        expect("out", '"error".*part.yaml.*')
        save("part.yaml", part:format(2))
        expect("out", '"values": ?9.*')
    end)

    it("follows its inputs", function()
        program.samples()
        start("scale.yaml -i x.npy")
        expect("out", "%[2, 4, 6%]\n")
        save("x.npy", program.npy({ 5 }))
        expect("out", "%[10%]\n")
    end)

    it("needs a graph file", function()
        fails("neap run --watch absent.yaml", 1, "absent.yaml")
        fails("neap run --watch s.lua", 2, "a script does not take --watch")
    end)
end)
