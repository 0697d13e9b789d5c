local neap = require "neap"
local support = require "support"

local EXAMPLES = support.source_dir .. "/examples/"

---Runs an example in `folder`, and returns the lines that it printed.
local function run(folder, name, ...)
    local lines = {}
    for line in support.run_script(folder.path, EXAMPLES .. name, ...):gmatch("[^\n]+") do
        lines[#lines + 1] = line
    end
    return lines
end

describe("unsharp", function()
    it("sharpens a picture of its own, and reports", function()
        local folder <close> = support.folder()
        local lines = run(folder, "unsharp.lua")
        assert.matches("into sharp.png", lines[1])
        assert.matches("%d ms, with " .. neap.info().isa, lines[2])
        assert.equal("No advisories", lines[3])
        local before, after = neap.read(folder("landscape.png")), neap.read(folder("sharp.png"))
        assert.same(before.shape, after.shape)
        assert.is_true(before:ne(after):sum():item() > 1000)
    end)

    it("gives the same right result from Lua and YAML", function()
        local folder <close> = support.folder()
        local photo = support.picture(40, 50)
        neap.write(folder("in.png"), photo)
        run(folder, "unsharp.lua", "in.png", "out.png")
        local sharp = neap.read(folder("out.png")):bytes()
        assert.is_true(support.unsharp_error(photo, sharp) <= 1)
        local p = neap.load(EXAMPLES .. "unsharp.yaml"):compile()
        assert.is_true(sharp == p:run({ image = photo }).sharp:bytes())
    end)

    it("sharpens grey, 16 bits and colours beside alpha, but not alpha", function()
        local folder <close> = support.folder()
        local rgb = support.picture(20, 30)
        local rgba = neap.concat({ rgb, rgb:slice("..., 1:2") }, -1)
        for _, channels in ipairs({ 1, 2, 4 }) do
            for type, scale in pairs({ u8 = 1, u16 = 257 }) do
                local photo = rgba:slice(("..., :%d"):format(channels))
                neap.write(folder("in.png"), photo:cast(type) * scale)
                run(folder, "unsharp.lua", "in.png", "out.png")
                local sharp = neap.read(folder("out.png"))
                assert.equal(type, sharp.type)
                sharp = (sharp / scale):cast("u8", "nearest")
                local colours = channels == 4 and "..., :3" or "..., :1"
                assert.is_true(support.unsharp_error(photo:slice(colours), sharp:slice(colours):bytes()) <= 1)
                if channels > 1 then
                    assert.equal(photo:slice("..., -1"):bytes(), sharp:slice("..., -1"):bytes())
                end
            end
        end
    end)
end)

describe("faces", function()
    local model, astronaut = support.data("models/face-detector.onnx"), support.data("media/astronaut.png")
    local test = model and astronaut and it or pending

    test("finds the astronaut, and outlines her face", function()
        local folder <close> = support.folder()
        local lines = run(folder, "faces.lua", model, astronaut)
        assert.same({ "Marked 1 face in faces.png" }, { table.unpack(lines, 2) })
        local found = { lines[1]:match("scores (%S+) at %[(.-), (.-), (.-), (.-)%]") }
        assert.is_true(tonumber(found[1]) > 0.999)
        for i, edge in ipairs({ 0.350, 0.123, 0.526, 0.339 }) do
            assert.near(edge, tonumber(found[i + 1]), 0.01)
        end

        local marked = neap.read(folder("faces.png"))
        local size, row = marked.shape[1], marked:slice("120"):totable()
        assert.same({ 40, 255, 90 }, row[math.floor(found[2] * size) + 1])
        local changed = marked:ne(neap.read(astronaut)):reduce_max(-1):sum():item()
        assert.near(2 * 2 * size * (0.176 + 0.216), changed, 60)
    end)

    test("leaves a picture without faces as it is", function()
        local folder <close> = support.folder()
        neap.write(folder("wall.png"), neap.full({ 30, 50, 1 }, 90 * 257, "u16"))
        assert.same({ "Marked 0 faces in out.png" }, run(folder, "faces.lua", model, "wall.png", "out.png"))
        assert.equal(("\90"):rep(30 * 50 * 3), neap.read(folder("out.png")):bytes())
    end)
end)

describe("bake_texture", function()
    it("bakes a map of its own, down to one flat pixel, with no advisory", function()
        local folder <close> = support.folder()
        local lines = run(folder, "bake_texture.lua")
        assert.same({ 10, "normals-9.png is 1 x 1" }, { #lines, lines[10] })
        local flat = neap.read(folder("normals-9.png")):totable()[1][1]
        for i, expected in ipairs({ 128, 128, 255 }) do
            assert.near(expected, flat[i], 2)
        end
    end)

    it("tilts normals away from a slope, in a map of any size", function()
        local folder <close> = support.folder()
        local ramp = neap.range(0, 50):expand({ 12, 50 }) * 5
        neap.write(folder("ramp.png"), ramp:cast("u8"))
        assert.equal(6, #run(folder, "bake_texture.lua", "ramp.png", "n"))
        local slope = 5 / 255 * 0.03 * 50
        local length = math.sqrt(1 + slope * slope)
        for level, shape in pairs({ [0] = { 12, 50, 3 }, [2] = { 3, 12, 3 } }) do
            local normals = neap.read(folder("n-" .. level .. ".png"))
            assert.same(shape, normals.shape)
            for i, component in ipairs({ -slope / length, 0, 1 / length }) do
                assert.near(127.5 + 127.5 * component, normals:get(1, 6, i - 1), 0.6)
            end
        end
    end)
end)
