local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

describe("a tensor", function()
    it("comes from nested tables, as f32 by default", function()
        local t = neap.tensor({ { 1, 2, 3 }, { 4, 5, 6.5 } })
        holds("f32", { { 1, 2, 3 }, { 4, 5, 6.5 } }, t)
        assert.same({ 2, 3 }, t.shape)
        assert.equal("cpu", t.device)
    end)

    it("may have rank 0, rank 8 or no elements", function()
        assert.same({}, neap.tensor(2).shape)
        holds("f32", 2, neap.tensor(2))
        local deep = { { { { { { { { 7 } } } } } } } }
        holds("i8", deep, neap.tensor(deep, "i8"))
        assert.same({ 2, 0 }, neap.tensor({ {}, {} }).shape)
        holds("f32", { {}, {} }, neap.zeros({ 2, 0 }))
        assert.equal("", neap.full({ 0, 3 }, 1):bytes())
    end)

    it("keeps the extremes of every integer type, as Lua integers", function()
        for type, range in pairs({
            u8 = { 0, 255 }, i8 = { -128, 127 }, u16 = { 0, 65535 }, i16 = { -32768, 32767 },
            u32 = { 0, 4294967295 }, i32 = { -2147483648, 2147483647 },
            i64 = { math.mininteger, math.maxinteger },
        }) do
            local t = neap.tensor(range, type)
            holds(type, range, t)
            assert.equal("integer", math.type(t:get(1)))
        end
    end)

    it("rounds to its float type", function()
        assert.equal(0.1, neap.tensor(0.1, "f64"):item())
        assert.equal(string.unpack("f", string.pack("f", 0.1)), neap.tensor(0.1):item())
        assert.equal(2048, neap.tensor(2049, "float16"):item())
    end)

    it("is bool when made of booleans", function()
        holds("bool", { true, false }, neap.tensor({ true, false }))
        holds("bool", { true, true }, neap.full({ 2 }, true))
    end)

    it("is filled to its last element", function()
        for count = 1, 19 do
            assert.equal(string.pack("i2", -3):rep(count), neap.full(count, -3, "i16"):bytes())
        end
    end)

    it("goes to and from bytes", function()
        local bytes = string.pack("i4i4i4i4", 0, -2, 3, 4)
        local t = neap.from_bytes(bytes, "i32", { 2, 2 })
        holds("i32", { { 0, -2 }, { 3, 4 } }, t)
        assert.equal(bytes, t:bytes())
        fails("takes 12 bytes, but the string has 16", function()
            neap.from_bytes(bytes, "f32", { 3 })
        end)
        fails("takes over", function() neap.from_bytes("", "u8", { 1 << 40, 1 << 40 }) end)
    end)

    it("counts from 0, and from the end with negative indices", function()
        local t = neap.zeros({ 2, 3 }, "i32")
        t:set(0, 1, 5)
        t:set(-1, -1, 7)
        holds("i32", { { 0, 5, 0 }, { 0, 0, 7 } }, t)
        assert.equal(7, t:get(1, 2))
        assert.equal(5, t:get(-2, 1.0))
    end)

    it("refuses bad indices and elements", function()
        local t = neap.zeros({ 2, 3 }, "u8")
        fails("3", function() t:get(0, 3) end)
        fails("takes 2 indices, not 1", function() t:get(0) end)
        fails("must be an integer, not 0.5", function() t:get(0, 0.5) end)
        fails("must be an integer, not a string", function() t:get(0, "1") end)
        fails("256", function() t:set(0, 0, 256) end)
        fails("a number or a boolean, not a string", function() t:set(0, 0, "1") end)
        fails("one element, not u8[2, 3]", function() t:item() end)
        fails("t:get(i, ...)", function() return t[1] end)
        fails("t:set(i, ..., v)", function() t[1] = 2 end)
    end)

    it("refuses ragged, cyclic and sparse tables", function()
        local cycle = {}
        cycle[1] = cycle
        fails("ragged", function() neap.tensor({ { 1, 2 }, { 3 } }) end)
        fails("ragged", function() neap.tensor({ { 1 }, 2 }) end)
        fails("ragged", function() neap.tensor({ 1, { 2 } }) end)
        fails("contains itself", function() neap.tensor(cycle) end)
        fails("has a nil before its entry 3", function() neap.tensor({ 1, nil, 3 }) end)
        fails("counts from 1", function() neap.tensor({ [0] = 1, 2 }) end)
        fails("has the key 'x'", function() neap.tensor({ x = 1 }) end)
    end)

    it("refuses bad shapes and types", function()
        fails("cannot be negative", function() neap.zeros({ 2, -1 }) end)
        fails("limit on rank is 8", function() neap.zeros({ 1, 1, 1, 1, 1, 1, 1, 1, 1 }) end)
        fails("unknown type 'f33'; did you mean 'f32'?", function() neap.zeros({}, "f33") end)
        fails("too many arguments", function() neap.zeros({}, "f32", 1) end)
        assert.has_error(function() neap.zeros({ 1 << 40, 1 << 40 }) end)
        fails("too large for Lua's tables", function() neap.zeros({ 1 << 40, 0 }):totable() end)
    end)

    it("shares its memory with its copy on the same device", function()
        local t = neap.zeros({ 1 })
        do
            local same <close> = t:to("cpu")
            same:set(0, 4)
        end
        assert.equal(4, t:item())
        fails("unknown device 'cuda:9'", function() t:to("cuda:9") end)
    end)

    it("prints its type, shape and elements", function()
        assert.matches("^i32%[2%].*17.*42", tostring(neap.tensor({ 17, 42 }, "i32")))
    end)

    it("suggests a field or method", function()
        fails("'shap'; did you mean 'shape'?", function() return neap.tensor(1).shap end)
        fails("did you mean 'totable'?", function() neap.tensor(1):toTable() end)
        fails("did you mean 'zeros'?", function() neap.zeroes({ 1 }) end)
    end)
end)
