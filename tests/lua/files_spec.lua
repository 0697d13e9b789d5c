local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

describe("a file", function()
    it("keeps 8-bit and 16-bit pixels in PNG", function()
        local folder <close> = support.folder()
        for type, pixels in pairs({
            u8 = { { { 1, 2, 3 }, { 250, 251, 252 } } },
            u16 = { { { 1, 65535 } }, { { 258, 0 } } },
        }) do
            neap.write(folder("a b.png"), neap.tensor(pixels, type))
            local image, facts = neap.read(folder("a b.png"))
            holds(type, pixels, image)
            assert.same({ format = "png" }, facts)
        end
    end)

    it("is a JPEG of the quality that was asked for", function()
        local folder <close> = support.folder()
        local picture = support.picture(32, 48)
        neap.write(folder("fine.jpg"), picture, { quality = 98 })
        neap.write(folder("rough.jpg"), picture, { quality = 10 })
        assert.is_true(#support.read(folder("rough.jpg")) < #support.read(folder("fine.jpg")))
        local image, facts = neap.read(folder("fine.jpg"))
        assert.same({ 32, 48, 3 }, image.shape)
        assert.equal("jpeg", facts.format)
    end)

    it("keeps any tensor in .npy", function()
        local folder <close> = support.folder()
        neap.write(folder("t.npy"), neap.tensor({ 0.1, -2 }, "f64"))
        holds("f64", { 0.1, -2 }, (neap.read(folder("t.npy"))))
    end)

    it("is read straight into another call, which ignores its facts", function()
        local folder <close> = support.folder()
        local path = folder("t.npy")
        neap.write(path, neap.tensor({ -2 }))
        neap.write(path, neap.read(path))
        holds("f32", { 2 }, neap.abs(neap.read(path)))
        holds("f32", { -2, -2 }, neap.concat({ neap.read(path), neap.read(path) }, 0))
        assert.same({ 1 }, neap.graph():constant(neap.read(path)).shape)
    end)

    it("keeps a table of tensors in .safetensors", function()
        local folder <close> = support.folder()
        local path = folder("w.SafeTensors")
        neap.write(path, { ["layer.0"] = neap.tensor({ 1, 2 }, "f16"), n = neap.tensor(7, "i64") })
        local tensors, facts = neap.read(path)
        holds("f16", { 1, 2 }, tensors["layer.0"])
        holds("i64", 7, tensors.n)
        assert.equal("safetensors", facts.format)
        fails("a table of tensors by name", function() neap.write(path, tensors.n) end)
        fails("must be a tensor, not 1", function() neap.write(path, { n = 1 }) end)
    end)

    it("is left as it was by a write that fails", function()
        local folder <close> = support.folder()
        local path = folder("old.png")
        support.write(path, "precious")
        fails("from_float", function() neap.write(path, neap.zeros({ 2, 2, 3 })) end)
        fails("did you mean 'quality'?", function()
            neap.write(path, support.picture(1, 1), { qualty = 1 })
        end)
        assert.equal("precious", support.read(path))
    end)

    it("is named when it is missing or damaged", function()
        local folder <close> = support.folder()
        fails("none.png", function() neap.read(folder("none.png")) end)
        fails("none.safetensors", function() neap.read(folder("none.safetensors")) end)
        neap.write(folder("cut.png"), support.picture(20, 20))
        support.write(folder("cut.png"), support.read(folder("cut.png")):sub(1, 100))
        fails("cut.png", function() neap.read(folder("cut.png")) end)
    end)
end)
