local program = require "program"
local succeeds, fails = program.succeeds, program.fails

local at_home = "unset NEAP_TUNING XDG_CACHE_HOME; export HOME=$PWD/home; "
local tune = "neap tune g.yaml -i x.npy --seconds 0.01 --threads 2"

before_each(function()
    program.enter()
    program.samples()
    program.write("g.yaml", [[
inputs: {x: {type: f32, shape: [3]}}
constants: {w: {type: f32, shape: [3, 64], value: 0.5}}
nodes:
  y: matmul(x, w)
outputs: [y]
]])
end)
after_each(program.leave)

describe("neap tune", function()
    it("saves a file per CPU and instruction set, which later runs load", function()
        assert.is_false(program.json(at_home .. "neap info").tuning.loaded)
        local saved = program.json(at_home .. tune).tuning
        assert.matches("/home/%.cache/neap/[%w-]+%.tuning$", saved.file)
        assert.matches("^neap tuning 1\n.*\nend\n$", succeeds("cat " .. saved.file).out)
        assert.same(saved, program.json(at_home .. "neap info").tuning)
        assert.same(saved, program.json(at_home .. "neap bench g.yaml -i x.npy --seconds 0.001").tuning)
        assert.is_false(program.json(at_home .. "neap info --tuning off").tuning.loaded)
        assert.is_false(program.json(at_home .. "XDG_CACHE_HOME=$PWD/other neap info").tuning.loaded)
        if program.json("neap info").isa ~= "scalar" then
            assert.is_false(program.json(at_home .. "neap info --isa scalar").tuning.loaded)
        end
    end)

    it("keeps on one thread what it knows about several", function()
        succeeds(tune .. " --tuning t")
        local rest = assert(program.read("t")):gsub("thread_cycles %d+\n", "")
        program.write("t", (rest:gsub("\nend", "\nthread_cycles 77\nend")))
        assert.matches("thread_cycles +77\n", succeeds(tune .. " --tuning t --threads 1").out)
        assert.matches("thread_cycles 77, from t\n", succeeds("NEAP_TUNING=t neap info").out)
    end)

    it("replaces a damaged file, which is only a warning", function()
        program.write("t", "neap tuning 1\ncpu")
        local outcome = succeeds("neap run scale.yaml -i x.npy --tuning t")
        assert.matches("2, 4, 6", outcome.out)
        assert.matches("^neap: warning: ignoring the tuning file 't'", outcome.err)
        succeeds(tune .. " --tuning t")
        assert.equal("", succeeds("neap info --tuning t").err)
    end)

    it("needs inputs, and a place for the file", function()
        fails(tune, 1, "--tuning PATH")
        fails("neap tune g.yaml --tuning t", 1, "input 'x' is missing")
        fails(tune .. " --tuning x.npy/t", 1, "x.npy/t")
    end)
end)

describe("neap bench", function()
    it("shows the packed weights", function()
        local cache = program.json("neap bench g.yaml -i x.npy --seconds 0.001").cache
        assert.same({ entries = 1, bytes = 3 * 64 * 4, hits = 0, misses = 1 }, cache)
    end)
end)
