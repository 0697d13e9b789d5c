-- Plays the game without a screen, and edits its scripts while it runs.
local program = require "program"

local scripts = os.getenv("NEAP_SOURCE_DIR") .. "/examples/game/scripts"

---Starts the game on a copy of the scripts. Calling the result sends a line, and gives the answer.
local function start_game()
    local folder = program.succeeds(("cp -r '%s' scripts && mkfifo console && pwd"):format(scripts)).out
    folder = folder:sub(1, -2)
    local command = "cd '%s' && SDL_VIDEODRIVER=dummy '%s/fireflies' --console scripts <console"
    local answers = assert(io.popen(command:format(folder, program.path:match("(.*)/"))))
    local console = assert(io.open(folder .. "/console", "w"))
    return setmetatable({}, {
        __call = function(_, line)
            assert(console:write(line, "\n"):flush())
            local said = ""
            repeat
                local answer = assert(answers:read("L"), "the game has ended")
                said = said .. answer
            until answer:find("^frame")
            return said
        end,
        __close = function()
            console:close()
            assert(answers:close())
        end,
    })
end

---Returns what the file held before.
local function edit(name, old, new)
    local text = assert(program.read("scripts/" .. name))
    local first, last = assert(text:find(old, 1, true))
    program.write("scripts/" .. name, text:sub(1, first - 1) .. new .. text:sub(last + 1))
    return text
end

local function count_bright_samples(picture)
    return select(2, assert(program.read(picture)):gsub("[\160-\255]", ""))
end

describe("examples/game", function()
    before_each(program.enter)
    after_each(program.leave)

    it("takes good edits, survives bad ones, and loses no state to either", function()
        local game <close> = start_game()
        assert.equal("frame 16, with 5 flies\n", game("16 start.npy"))
        local samples, bright = 540 * 960 * 3, count_bright_samples("start.npy")
        assert.is_true(bright > 100 and bright < samples / 10)

        local glow = edit("glow.yaml", "1 - exp(-hot)", "exp(-hot)")
        assert.equal("reloaded\nframe 17, with 5 flies\n", game("1 negative.npy"))
        edit("glow.yaml", "exp(-hot)", "exp(-hott)")
        assert.matches("glow%.yaml:%d+:%d+: .*did you mean 'hot'", game("1 still.npy"))
        assert.is_true(count_bright_samples("negative.npy") > samples * 0.9)
        assert.is_true(count_bright_samples("still.npy") > samples * 0.9)

        program.write("scripts/glow.yaml", glow)
        local lua = edit("game.lua", "return hooks", "return return")
        assert.matches("game%.lua:%d+:", game("1"))
        program.write("scripts/game.lua", lua)
        assert.equal("reloaded\nframe 22, with 6 flies\n", game("3 edited.npy"))

        program.succeeds("echo 22 plain.npy | SDL_VIDEODRIVER=dummy fireflies --console")
        assert.is_true(program.read("plain.npy") == program.read("edited.npy"))

        edit("game.lua", "world.lure = nil", "world.lure = nil; stale = stale or position; stale:sum()")
        assert.matches("^reloaded\ngame%.lua:%d+: the tensor is detached[^\n]*\nframe 25", game("3"))
    end)

    it("says why it cannot start", function()
        program.fails("SDL_VIDEODRIVER=dummy fireflies absent", 1, "game.lua")
        program.fails("fireflies --frames", 2, "usage")
    end)
end)
