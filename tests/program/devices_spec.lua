local program = require "program"
local succeeds, fails, json, write = program.succeeds, program.fails, program.json, program.write

local MIXED = [[
inputs: {x: {type: f32, shape: [512, 512]}}
nodes:
  soft: gaussian_blur(x, sigma=3)
  spectrum: rfft(soft)
  louder: spectrum * 2
outputs: [louder]
]]

describe("the program's devices", function()
    before_each(program.enter)
    after_each(program.leave)

    local function has_opencl()
        local found = succeeds("neap info").out:find("opencl:0", 1, true)
        return found or pending("there is no OpenCL device")
    end

    it("are listed, with the drivers that are absent", function()
        local info = json("OCL_ICD_VENDORS=$PWD neap info --json")
        assert.same({ "cpu", "cpu", "default" }, { info.devices[1].name, info.devices[1].kind, info.devices[1].memory })
        assert.matches("^opencl: ", info.absent_drivers[#info.absent_drivers])
        fails("OCL_ICD_VENDORS=$PWD neap info --device opencl", 1, "; opencl: ")
    end)

    it("take no part in tuning", function()
        has_opencl()
        write("g.yaml", "nodes: {y: 'random_uniform([4]) * 2'}\noutputs: [y]")
        local tune = "neap tune g.yaml --device opencl:0 --jit off --seconds 0.01 --tuning t"
        assert.equal("", succeeds("mkdir dump && NEAP_JIT_DUMP=dump " .. tune .. " >log && ls dump").out)
    end)

    it("show their partitions, and why", function()
        has_opencl()
        write("g.yaml", MIXED)
        local text = succeeds("neap check g.yaml --device opencl:0").out
        assert.matches("1. opencl:0: 1 node; 2 transfers, of 1048576 bytes in and 1048576 out", text, 1, true)
        assert.matches("spectrum: rfft (line 4): opencl:0 cannot run it", text, 1, true)
        local found = json("NEAP_DEVICE=opencl neap check g.yaml --json")
        assert.equal("too_light", found.partitions[2].nodes[2].code)
        assert.same({ "device_fallback", 4 }, { found.advisories[1].code, found.advisories[1].line })
        fails("neap check g.yaml --device opencl:0 --fallback off", 1, "g.yaml:4:")
        fails("neap check g.yaml --fallback sometimes", 2, "on or off")
    end)
end)
