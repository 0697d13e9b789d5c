local program = require "program"
local succeeds, fails, npy = program.succeeds, program.fails, program.npy

describe("a batch", function()
    before_each(function()
        program.enter()
        program.samples()
        program.write("in/a.npy", npy({ 1, 1, 1 }))
        program.write("in/c é.1.npy", npy({ 5, 6, 7 }))
    end)
    after_each(program.leave)

    it("writes a file for each match, into a new folder", function()
        local outcome = succeeds("neap run scale.yaml -i 'in/*.npy' -o 'out/new/{stem}-{stem}.npy'")
        assert.equal(npy({ 2, 2, 2 }), program.read("out/new/a-a.npy"))
        assert.equal(npy({ 10, 12, 14 }), program.read("out/new/c é.1-c é.1.npy"))
        assert.matches("^%[1/2%] in/a.npy\n%[2/2%] in/c é.1.npy\n2 done, 0 failed\n", outcome.err)
    end)

    it("goes on past a bad file", function()
        program.write("in/b.npy", "damaged")
        program.write("out/b.npy", "old")
        local outcome = fails("neap run scale.yaml -i 'in/*' -o 'out/{stem}.npy' --json", 1, "in/b.npy: this is not")
        assert.equal("old", program.read("out/b.npy"))
        assert.equal(npy({ 10, 12, 14 }), program.read("out/c é.1.npy"))
        local report = program.decode(outcome.out)
        assert.equal(1, report.failed)
        assert.matches("this is not", report.files[2].error)
        assert.equal("out/c é.1.npy", report.files[3].outputs.y.file)
    end)

    it("mixes changing and fixed inputs", function()
        local out = succeeds("neap run pair.yaml -i 'a=in/*.npy' -i b=b.npy").out
        assert.matches("in/a.npy: total = .*11, 21, 31.*1.npy: total = .*15, 26, 37", out)
        program.write("other/a.npy", npy({ 3, 4, 5 }))
        out = fails("neap run pair.yaml -i 'a=in/*.npy' -i 'b=other/{stem}.npy'", 1, "other/c é.1.npy").out
        assert.matches("in/a.npy: total = .*4, 5, 6", out)
        fails("neap run pair.yaml -i 'a=in/*.npy' -i 'b=other/*.npy'", 1, "{stem}")
    end)

    it("refuses two inputs for one output, before writing any", function()
        fails("neap run scale.yaml -i 'in/*.npy' -o y.npy", 1, "put {stem} in the path")
        program.write("in/c é.1.dat", npy({ 1 }))
        fails("neap run scale.yaml -i 'in/*' -o 'out/{stem}.npy'", 1, "both 'in/c é.1.dat' and 'in/c é.1.npy'")
        assert.is_nil(program.read("y.npy") or program.read("out/a.npy"))
    end)

    it("needs a match, and takes an existing path as it is", function()
        fails("neap run scale.yaml -i 'in/*.png'", 1, "no file matches")
        program.write("in/[a].npy", npy({ 4 }))
        succeeds("neap run scale.yaml -i 'in/[a].npy' -o '{stem}.npy'")
        assert.equal(npy({ 8 }), program.read("[a].npy"))
    end)

    it("converts photos", function()
        program.picture("photos/one.JPG", 3)
        succeeds("neap run invert.yaml -i 'photos/*' -o 'out/{stem}.png'")
        assert.matches("^\x89PNG", program.read("out/one.png"))
        local pixels = program.json("neap run invert.yaml -i out/one.png").outputs.negative.values
        assert.same({ 10, 10, 10 }, pixels[4][5])
    end)

    it("draws a bar on a terminal", function()
        local command = [[script -qec "neap run scale.yaml -i 'in/*' -o 'out/{stem}.npy'" /dev/null </dev/null]]
        assert.matches("%[#+ +%] 1/2\r", succeeds(command).out)
    end)
end)
