local program = require "program"
local succeeds, fails = program.succeeds, program.fails

describe("the command line", function()
    before_each(program.enter)
    after_each(program.leave)

    it("has help and a version", function()
        assert.matches("usage: neap", succeeds("neap --help").out)
        assert.matches("usage: neap", succeeds("neap bench --help").out)
        assert.matches("^neap %d+%.%d+%.%d+\n$", succeeds("neap --version").out)
        assert.is_string(program.json("neap --version").version)
    end)

    it("exits with 2 for wrong usage", function()
        for command, words in pairs({
            [""] = "usage:",
            ["walk"] = "unknown command 'walk'",
            ["run"] = "needs a file",
            ["run g.yaml --fast"] = "unknown flag '--fast'",
            ["run g.yaml -i"] = "-i needs a value",
            ["run g.yaml -i a.png b.png"] = "quote the pattern",
            ["run -i a.png s.lua"] = "a script does not take -i",
            ["check g.yaml -o a.png"] = "check does not take -o",
            ["check s.lua"] = "YAML or ONNX",
            ["bench g.yaml --seconds -1"] = "above 0",
            ["info extra"] = "unexpected argument 'extra'",
            ["info --json=yes"] = "takes no value",
            ["info --threads 0"] = "not '0'",
            ["info --threads 2x"] = "not '2x'",
            ["info --jit maybe"] = "on or off",
            ["info --fusion some"] = "max, on or off",
            ["info --memory-limit lots"] = "512M",
            ["info --isa mmx"] = "mmx",
        }) do
            assert.equal("", fails("neap " .. command, 2, words).out)
        end
    end)

    it("takes settings from flags before variables", function()
        local variables = "NEAP_THREADS=3 NEAP_ISA=scalar NEAP_FUSION=off NEAP_MEMORY_LIMIT=1G "
        local info = program.json(variables .. "neap info")
        assert.same({ 3, "scalar", "off", 1 << 30 }, { info.threads, info.isa, info.fusion, info.memory_limit })
        info = program.json(variables .. "neap --threads=5 info --fusion on --memory-limit 2M --jit off")
        assert.same({ 5, "on", 2 << 20, false }, { info.threads, info.fusion, info.memory_limit, info.jit })
        fails("NEAP_THREADS=many neap info", 2, "NEAP_THREADS")
    end)

    it("refuses what the machine lacks", function()
        local absent = program.json("neap info").isas[2] == "neon" and "avx2" or "neon"
        fails("neap info --isa " .. absent, 1, absent)
        fails("neap info --device cuda:99", 1, "cuda:99")
    end)

    it("fails if it cannot print", function()
        fails("neap info >/dev/full", 1, "standard output")
    end)

    it("describes the machine and the operations", function()
        assert.matches("paths +scalar", succeeds("neap info").out)
        assert.matches("\n  gaussian_blur +%u", succeeds("neap ops").out)
        assert.matches("^gaussian_blur%(x, sigma.*border=reflect", succeeds("neap ops gaussian_blur").out)
        assert.matches("%) %-> dx, dy\n", succeeds("neap ops sobel").out)
        local blur = program.json("neap ops gaussian_blur")
        assert.same({ "sigma", true }, { blur.parameters[2].name, blur.parameters[2].required })
        assert.is_true(#program.json("neap ops") > 100)
        fails("neap ops gausian_blur", 1, "gaussian_blur")
    end)
end)

describe("a script", function()
    before_each(program.enter)
    after_each(program.leave)

    it("gets its arguments as lua gives them", function()
        program.write("s.lua", "#!/usr/bin/env neap\nprint(arg[-1], arg[0], #arg, ...)")
        assert.equal("run\ts.lua\t2\t--help\ta b\n", succeeds("neap run s.lua --help 'a b'").out)
    end)

    it("gets the flags in its default context", function()
        program.write("s.lua", [[local info = require("neap").info() print(info.isa, info.threads)]])
        assert.equal("scalar\t3\n", succeeds("NEAP_THREADS=3 neap run --isa scalar s.lua").out)
    end)

    it("fails with its file and line", function()
        program.write("s.lua", "\nerror('no luck')")
        assert.matches("^s.lua:2: no luck", fails("neap run s.lua", 1, "traceback").err)
        program.write("s.lua", "error({})")
        fails("neap run s.lua", 1, "table")
        program.write("s.lua", "\n\nlocal = 1")
        fails("neap run s.lua", 1, "s.lua:3:")
        fails("neap run absent.lua", 1, "absent.lua")
    end)
end)
