local program = require "program"

describe("examples/sharpen.c", function()
    before_each(program.enter)
    after_each(program.leave)

    it("raises the contrast at an edge, and names a missing photo", function()
        program.write("make.lua", [[
            local neap = require "neap"
            neap.write("edge.png", neap.tensor({ { 100, 100, 100, 150, 150, 150 } }, "u8"))]])
        program.write("show.lua", [[
            local sharp = require("neap").read("sharp.png")
            print(sharp:get(0, 2, 0) < 90, sharp:get(0, 3, 0) > 160)]])
        local outcome = program.succeeds("neap run make.lua && sharpen edge.png sharp.png && neap run show.lua")
        assert.equal("true\ttrue\n", outcome.out)
        program.fails("sharpen absent.png sharp.png", 1, "absent.png")
    end)
end)
