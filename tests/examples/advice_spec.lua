-- Under default options, only the example that is meant to gets advisories.
local program = require "program"

local SOURCE = assert(os.getenv("NEAP_SOURCE_DIR"))
local DATA = os.getenv("NEAP_TEST_DATA") or SOURCE .. "/../shared"

---Runs a command in which $E and $D are the folders of the examples and the test data.
---@param command string
local function run(command)
    return program.succeeds(("E='%s/examples' D='%s' && %s"):format(SOURCE, DATA, command))
end

local function it_with(path)
    local file <close> = io.open(path)
    return file and it or pending
end

describe("speed_up.lua", function()
    before_each(program.enter)
    after_each(program.leave)

    it("follows three advisories to the same picture", function()
        local outcome, codes = run('neap run "$E/speed_up.lua"'), {}
        local light = 0
        for y = 0.5, 128 do
            for x = 0.5, 128 do
                light = light + math.sqrt(x * x + y * y) / 128 ^ 3
            end
        end
        for version in outcome.out:gmatch("(.-)\n\n") do
            assert.near(light * (1 - 0.875 ^ 65), tonumber(version:match("brightness (%S+)")), 2e-4)
            assert.equal(#codes > 0, version:find("times as fast") ~= nil)
            local own = {}
            for code in version:gmatch("speed_up%.lua:%d+: %a+ %[(%S+)%]") do
                own[#own + 1] = code
            end
            codes[#codes + 1] = table.concat(own, " ")
        end
        assert.same({ "element_loop", "eager_loop", "output_allocated", "" }, codes)
        assert.equal("", outcome.err)
    end)
end)

describe("no advisory comes from", function()
    before_each(program.enter)
    after_each(program.leave)

    local function lua_example(arguments)
        return function()
            program.write("advised.lua", [[
                require("neap").on_advisory(function(a) io.stderr:write(tostring(a), "\n") end)
                dofile(table.remove(arg, 1))]])
            assert.equal("", run("neap run advised.lua " .. arguments).err)
        end
    end

    it("unsharp.lua", lua_example('"$E/unsharp.lua"'))
    it("bake_texture.lua", lua_example('"$E/bake_texture.lua"'))
    it_with(DATA .. "/models/face-detector.onnx")("faces.lua",
        lua_example('"$E/faces.lua" "$D/models/face-detector.onnx" "$D/media/astronaut.png"'))
    it_with(DATA .. "/models/speech-denoiser.onnx")("denoise.lua",
        lua_example('"$E/denoise.lua" "$D/models/speech-denoiser.onnx" "$D/media/speech-noisy.wav"'))

    it("the C and YAML examples", function()
        program.write("make.lua", [[
            local neap = require "neap"
            neap.write("photo.png", neap.full({ 300, 400, 3 }, 90, "u8"))]])
        run("neap run make.lua")
        for _, command in ipairs({
            "advised_sharpen photo.png sharp.png",
            'advised_audio_callback "$E/effects.yaml" notes.wav',
            "advised_plugin 2 1 -3 3",
        }) do
            assert.equal("0 advisories\n", run(command).err)
        end
        assert.equal("", run('neap run "$E/unsharp.yaml" -i photo.png -o sharp.png').err)
    end)

    it_with(program.path:match("(.*)/") .. "/fireflies")("the game", function()
        run('cp -r "$E/game/scripts" scripts')
        program.write("scripts/game.lua", [[
            local hooks = (function(...) ]] .. program.read("scripts/game.lua") .. [[ end)(...)
            local neap, kept = ...
            local present, frame = hooks.present, 0
            function hooks.present(tensors)
                present(tensors)
                frame = frame + 1
                if frame == 12 then
                    print(table.unpack(neap.advisories()))
                    for _, p in pairs(kept) do
                        print(table.unpack(p:advisories()))
                    end
                end
            end
            return hooks]])
        local outcome = run("echo 12 | SDL_VIDEODRIVER=dummy fireflies --console scripts")
        assert.matches("^\n\n\n\nframe 12", outcome.out)
    end)
end)
