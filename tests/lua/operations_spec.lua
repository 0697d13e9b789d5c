local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

---Asserts that `compute` gives this result both at once and in a graph.
local function gives(type, expected, tensor, compute)
    holds(type, expected, compute(tensor))
    holds(type, expected, support.through_graph(tensor, function(x) return compute(x) end))
end

describe("an operator", function()
    ---Lua's own result on each number is the reference.
    local function agrees_with_lua(type, numbers, expressions)
        for _, expression in ipairs(expressions) do
            it(("gives %s on %s as Lua does"):format(expression, type), function()
                local compute = assert(load("local x = ...; return " .. expression))
                local expected = {}
                for i, number in ipairs(numbers) do
                    expected[i] = compute(number)
                end
                gives(type, expected, neap.tensor(numbers, type), compute)
            end)
        end
    end

    agrees_with_lua("f64", { -7.5, -2.0, 0.25, 3.0 }, {
        "x + x", "x + 1", "1 - x", "x * 2.5", "x / 4", "3 / x", "x // 2", "9 // x", "x % 2",
        "x % -2", "9 % x", "x ^ 2", "-x",
    })
    agrees_with_lua("i64", { -7, -2, 1, 12, math.maxinteger }, {
        "x + 1", "5 - x", "x * 3", "x // 2", "9 // x", "x % 5", "x % -5", "-x", "x & 6", "6 | x",
        "x ~ 5", "~x", "x << 3",
    })
    agrees_with_lua("i64", { 0, 1, 5, 62 }, { "x >> 1", "1 << x", "4096 >> x" })

    it("divides integers into f32", function()
        gives("f32", { 0.5, 1.5 }, neap.tensor({ 1, 3 }, "u8"), function(x) return x / 2 end)
    end)

    it("broadcasts a list, which takes the tensor's type", function()
        gives("u8", { { 11, 22 }, { 13, 24 } }, neap.tensor({ { 1, 2 }, { 3, 4 } }, "u8"),
            function(x) return { 10, 20 } + x end)
    end)

    it("refuses what is not an operand", function()
        local t = neap.tensor({ 1, 2 })
        fails("not a function", function() return t + print end)
        fails("has the key 'y'", function() return t + { y = 1 } end)
        fails("y", function() return t + nil end)
        fails("300", function() return t:cast("u8") + 300 end)
        fails("[3]", function() return t + neap.zeros({ 3 }) end)
    end)

    it("cannot order", function()
        for _, x in ipairs({ neap.tensor(1), neap.graph():input("x", "f32", {}) }) do
            fails("x:lt(y)", function() return x < 1 end)
            fails("x:ge(y)", function() return x >= x end)
        end
    end)
end)

describe("an operation", function()
    local matrix = neap.tensor({ { 1, 2, 3 }, { 4, 5, 6 } })

    it("is a function of the module, and a method of tensors, values and graphs", function()
        local g = neap.graph()
        local value = g:input("x")
        for _, operation in ipairs(neap.ops()) do
            local name = operation.name
            assert.is_function(neap[name])
            assert.equal(neap[name], matrix[name], name)
            assert.equal(neap[name], value[name], name)
            assert.is_function(g[name])
        end
    end)

    it("takes arguments by position and by name", function()
        local expected = { { 6 }, { 15 } }
        gives("f32", expected, matrix, function(x) return x:sum(1, true) end)
        gives("f32", expected, matrix, function(x) return x:sum({ -1 }, { keepdims = true }) end)
        gives("f32", expected, matrix, function(x)
            return neap.sum({ x = x, axes = { 1 }, keepdims = true })
        end)
    end)

    it("leaves out what is nil", function()
        gives("f32", { { 1, 2, 3 }, { 4, 4, 4 } }, matrix, function(x) return x:clip(nil, 4) end)
        gives("f32", 21, matrix, function(x) return x:sum(nil, nil, nil, nil) end)
    end)

    it("reads {} as a list where one fits, and otherwise as no options", function()
        gives("f32", 5, neap.tensor({ 5 }), function(x) return x:reshape({}) end)
        gives("f32", { 5 }, neap.tensor({ -5 }), function(x) return x:abs({}) end)
        gives("u8", { 5 }, neap.tensor({ 5.5 }), function(x) return x:cast("u8", {}) end)
    end)

    it("takes variadic operands as one list", function()
        gives("f32", { 1, 2, -1, -2, 9 }, neap.tensor({ 1, 2 }), function(x)
            return neap.concat({ x, -x, { 9 } }, 0)
        end)
    end)

    it("takes long lists", function()
        local rows = {}
        for i = 1, 700 do
            rows[i] = { i, -i }
        end
        gives("i32", rows, neap.tensor(0, "i32"), function(x) return x + rows end)
    end)

    it("gives several results as several values", function()
        local values, indices = neap.tensor({ 3, 9, 5 }):top_k(2)
        holds("f32", { 9, 5 }, values)
        holds("i64", { 1, 2 }, indices)
        assert.equal(3, select("#", matrix:channels()))
        gives("f32", { 3, 6 }, matrix, function(x) return (select(3, x:channels())) end)
    end)

    it("slices with NumPy's notation", function()
        gives("f32", { { 1, 2 }, { 4, 5 } }, matrix, function(x) return x:slice("..., 0:2") end)
    end)

    it("compares and selects", function()
        gives("f32", { 0, 2, 0 }, neap.tensor({ 1, 2, 3 }), function(x)
            return neap.where(x:eq(2), x, 0)
        end)
    end)

    it("refuses a Lua boolean as the condition of where", function()
        fails("x:eq(y)", function() neap.where(matrix == 2, matrix, 0) end)
        fails("x:eq(y)", function() neap.where({ condition = true, x = matrix, y = 0 }) end)
    end)

    it("computes at once without a tensor, or joins a graph through it", function()
        holds("i64", { 0, 1, 2 }, neap.range(0, 3, 1))
        holds("f32", { 1, 2, 3 }, support.through_graph(neap.tensor(1), function(x, g)
            return x + g:range(0, 3, 1)
        end))
    end)

    it("copies a tensor that meets a graph value", function()
        local offset = neap.tensor({ 10 })
        holds("f32", { 11 }, support.through_graph(neap.tensor({ 1 }), function(x)
            local sum = offset + x
            offset:set(0, 99)
            return sum
        end))
    end)

    it("gives a new tensor each time", function()
        local t = neap.tensor({ 1 })
        local first, second = t + 1, t:identity()
        t:set(0, 5)
        holds("f32", { 6 }, t + 1)
        holds("f32", { 2 }, first)
        holds("f32", { 1 }, second)
    end)

    it("explains a mistake", function()
        local cycle = {}
        cycle[1] = cycle
        fails("did you mean 'gaussian_blur'?", function() matrix:gausian_blur(1) end)
        fails("did you mean 'keepdims'?", function() matrix:sum({ keepdim = true }) end)
        fails("did you mean 'nearest'?", function() matrix:cast("u8", "neerest") end)
        fails("sigma", function() matrix:gaussian_blur() end)
        fails("mixes names with positions", function() matrix:sum({ 0, keepdims = true }) end)
        fails("contains itself", function() matrix:add(cycle) end)
        fails("zero byte", function() matrix:cast("u8\0") end)
    end)
end)

describe("neap.ops", function()
    it("describes an operation", function()
        local cast = neap.ops("cast")
        assert.equal("arithmetic", cast.family)
        assert.is_nil(cast.results)
        assert.is_true(cast.parameters[2].required)
        local rounding = cast.parameters[3]
        assert.same({ "rounding", "choice", "zero", false },
            { rounding.name, rounding.kind, rounding.default, rounding.required })
        assert.same({ "zero", "nearest", "down", "up" }, rounding.choices)
        assert.same({ "dx", "dy" }, neap.ops("sobel").results)
        fails("did you mean 'cast'?", function() neap.ops("casst") end)
    end)
end)
