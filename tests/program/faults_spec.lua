local program = require "program"
local succeeds, fails = program.succeeds, program.fails

---Runs a command under a limit on file sizes, which would also hold for a file of its errors.
---@param blocks integer of 512 bytes
---@param command string
---@return string
local function limited(blocks, command)
    return ('errors=$(ulimit -f %d; %s 2>&1); status=$?; echo "$errors" >&2; exit $status'):format(blocks, command)
end

---@param ... string files that held "old"
local function assert_untouched(...)
    for _, name in ipairs({ ... }) do
        assert.equal("old", program.read(name))
    end
    assert.equal("", succeeds("find . -name '.neap*'").out)
end

describe("the program", function()
    before_each(function()
        program.enter()
        program.samples()
        local samples = {}
        for i = 1, 4000 do
            samples[i] = i % 100
        end
        program.write("in.wav", program.wav(samples, 1, 8000))
        program.write("split.yaml", "inputs: {x: {type: f32, shape: [N, 1]}}\n"
            .. "outputs: {one: x, four: 'tile(x, [1, 4])'}\n")
        succeeds("for name in a.wav b.wav a.npy a.png a.safetensors a.txt b.txt; do printf old >$name; done")
    end)
    after_each(program.leave)

    it("leaves every kind of output as it was when there is no room", function()
        program.picture("in.png", 3)
        program.write("save.lua", 'local neap = require "neap"; neap.load("scale.yaml"):save("a.txt")')
        for command, name in pairs({
            ["run scale.yaml -i x.npy -o a.npy"] = "a.npy",
            ["run scale.yaml -i x.npy -o a.safetensors"] = "a.safetensors",
            ["run invert.yaml -i in.png -o a.png"] = "a.png",
            ["run split.yaml -i in.wav -o one=a.wav"] = "a.wav",
            ["run split.yaml -i in.wav -o one=a.wav --block 100"] = "a.wav",
            ["run save.lua"] = "a.txt",
            ["report scale.yaml -i x.npy --seconds 0.001 --html a.txt --trace b.txt"] = "a.txt",
            ["tune scale.yaml -i x.npy --seconds 0.001 --tuning a.txt"] = "a.txt",
        }) do
            fails(limited(0, "neap " .. command), 1, name .. "': File too large")
            assert_untouched(name, "b.txt")
        end
    end)

    it("replaces no output when only the last has no room", function()
        for _, flags in ipairs({ "", "--block 100" }) do
            local command = "neap run split.yaml -i in.wav -o one=a.wav -o four=b.wav " .. flags
            fails(limited(125, command), 1, "'b.wav': File too large")
            assert_untouched("a.wav", "b.wav")
        end
        succeeds("neap run split.yaml -i in.wav --block 100 -o one=a.wav -o four=b.wav")
        assert.is_true(#program.read("a.wav") > 16000 and #program.read("b.wav") > 125 * 512)
    end)

    it("fails when its standard output is full or closed", function()
        program.write("print.lua", "print(1)")
        for _, command in ipairs({ "neap run scale.yaml -i x.npy", "neap run print.lua" }) do
            fails(command .. " >/dev/full", 1, "cannot write to standard output")
            fails(command .. " >&-", 1, "cannot write to standard output")
            fails(limited(0, "(" .. command .. " >printed)"), 1, "cannot write to standard output")
        end
    end)

    it("prints into no file in the place of a closed stream", function()
        program.write("mixed.lua", 'local f <close> = io.open("a.txt", "w"); io.stderr:write("noise"); f:write("new")')
        succeeds("neap run mixed.lua 2>&-")
        assert.equal("new", program.read("a.txt"))
    end)

    it("leaves the old outputs and nothing else when a signal ends it", function()
        -- Each block is slow, and the signal comes once the first one has opened the outputs.
        program.write("slow.yaml", "inputs: {x: {type: f32, shape: [N, 1]}}\nnodes:\n"
            .. "  y: x + sum(sin(x + range(0, 2000000, type=f32)))\noutputs: {one: y, two: -y}\n")
        for signal, number in pairs({ INT = 2, TERM = 15, HUP = 1, KILL = 9 }) do
            local outcome = program.shell(([[
                env --default-signal neap run slow.yaml -i in.wav --block 1 -o one=a.wav -o two=b.wav &
                while kill -0 $! && ! ls -l /proc/$!/fd | grep -q 'deleted\|\.neap'; do sleep 0.01; done
                kill -%s $!; wait $!]]):format(signal))
            assert.equal(128 + number, outcome.status)
            assert_untouched("a.wav", "b.wav")
        end
    end)

    it("can be interrupted while it waits for a pipe", function()
        program.write("wide.yaml", "inputs: {x: {type: f32, shape: [N, 1]}}\noutputs: {y: 'tile(x, [1, 99])'}\n")
        for _, flags in ipairs({ "", "--block 100" }) do
            local outcome = program.shell(([[
                rm -f pipe.npy; mkfifo pipe.npy
                neap run wide.yaml -i in.wav -o pipe.npy %s &
                exec 3<pipe.npy; kill -TERM $!; wait $!]]):format(flags))
            assert.equal(128 + 15, outcome.status)
        end
    end)
end)
