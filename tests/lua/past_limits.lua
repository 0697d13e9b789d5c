-- Inputs that pass a limit, or claim more than they hold. limits_spec.lua tries them on small limits, and
-- bench/refusals times them on the defaults.
local neap = require "neap"
local onnx = require "onnx"

---@class PastLimit
---@field name string
---@field limit? string the field of the context's limits; `n` is then one more than it
---@field words? string what the error says, if not the name of that field
---@field file? string the extension of the file that `contents` makes
---@field contents? fun(n: integer): string
---@field act? fun(n: integer, context: neap.Context) in place of a file

---@param count integer
---@param line fun(i: integer): string
---@return string[]
local function list(count, line)
    local lines = {}
    for i = 1, count do
        lines[i] = line(i)
    end
    return lines
end

---@param count integer
---@param format string has the line's number for each %d, and the one before for each %p
---@return string
local function lines(count, format)
    return table.concat(list(count, function(i) return (format:gsub("%%(.)", { d = i, p = i - 1 })) end))
end

---@param n integer
---@return integer doublings that take 1 past it
local function doublings(n) return math.floor(math.log(n, 2)) + 1 end

local head = "inputs: {x: f32}\noutputs: {y: x}\n"

---@param levels integer
---@param innermost string
---@param calls string an expression in the graph f of the level below
---@return string
local function nested_graphs(levels, innermost, calls)
    return "x-0: &g0 " .. innermost .. "\n"
        .. lines(levels, "x-%d: &g%d {graphs: {f: *g%p}, inputs: {x: f32}, outputs: {y: " .. calls .. "}}\n")
        .. ("graphs: {f: *g%d}\ninputs: {x: f32}\noutputs: {y: f(x)}\n"):format(levels)
end

---@param levels integer
---@param calls integer of each function by the one above
---@return string
local function nested_functions(levels, calls)
    local functions = list(levels, function(i)
        local callee = i == 1 and "Neg" or "f" .. i - 1
        return onnx.define("f" .. i, list(calls, function(k)
            return onnx.node(callee, { k == 1 and "x" or "t" .. k - 1 }, k == calls and "y" or "t" .. k)
        end))
    end)
    return onnx.model { nodes = { onnx.node("f" .. levels, { "x" }, "y") }, functions = functions }
end

---@param context neap.Context
---@param build fun(x: neap.Value, g: neap.Graph): neap.Value
---@return neap.Graph
local function graph_of(context, build)
    local g = neap.graph { context = context }
    g:output("y", build(g:input("x", "f32", { "N", 1 }), g))
    return g
end

---@param context neap.Context
---@param nodes integer
---@return neap.Graph
local function chain(context, nodes)
    return graph_of(context, function(x)
        for _ = 1, nodes do
            x = -x
        end
        return x
    end)
end

---@param kind string
---@param data string
---@return string
local function png_chunk(kind, data)
    local crc = 0xFFFFFFFF
    for byte in (kind .. data):gmatch(".") do
        crc = crc ~ byte:byte()
        for _ = 1, 8 do
            crc = crc >> 1 ~ (crc & 1) * 0xEDB88320
        end
    end
    return string.pack(">I4", #data) .. kind .. data .. string.pack(">I4", crc ~ 0xFFFFFFFF)
end

---@param width integer
---@param height integer
---@return string
local function empty_png(width, height)
    return "\x89PNG\r\n\x1A\n" .. png_chunk("IHDR", string.pack(">I4I4BBBBB", width, height, 16, 6, 0, 0, 0))
        .. png_chunk("IDAT", "\x78\1") .. png_chunk("IEND", "")
end

---@param marker string of a baseline or a progressive frame
---@param side integer
---@return string
local function empty_jpeg(marker, side)
    return "\xFF\xD8\xFF\xDB\0\x43\0" .. ("\1"):rep(64) .. marker .. string.pack(">I2BI2I2", 11, 8, side, side)
        .. "\1\1\x11\0\xFF\xC4\0\x14\0\1" .. ("\0"):rep(16) .. "\xFF\xDA\0\8\1\1\0\0"
        .. (marker == "\xFF\xC0" and "\x3F" or "\0") .. "\0\0"
end

---@param shape string
---@return string
local function empty_npy(shape)
    return "\x93NUMPY\1\0" .. string.pack("<s2", "{'descr': '<f4', 'fortran_order': False, 'shape': " .. shape .. "}\n")
end

---@param shape string
---@param bytes integer
---@return string
local function empty_safetensors(shape, bytes)
    return string.pack("<s8", ('{"x":{"dtype":"U8","shape":%s,"data_offsets":[0,%d]}}'):format(shape, bytes))
end

---@param shape integer[]
---@return string
local function empty_initializer(shape)
    local tensors = { onnx.tensor("w", "f32", shape, "four") }
    return onnx.model { nodes = { onnx.node("Add", { "x", "w" }, "y") }, tensors = tensors }
end

local ones = { 1, 1, 1, 1, 1, 1, 1, 1, 1 }

---@type PastLimit[]
local cases = {}

---@param limit string a field of the limits, or else words of the error
---@param name string ends in the extension of the file that `make` gives; without one, `make` is the act
---@param make function
local function case(limit, name, make)
    local file, is_field = name:match("%.(%a+)$"), neap.info().limits[limit] ~= nil
    cases[#cases + 1] = { name = name, limit = is_field and limit or nil, words = not is_field and limit or nil,
        file = file, contents = file and make or nil, act = not file and make or nil }
end

case("yaml_bytes", "comment.yaml", function(n) return head .. ("#"):rep(n) end)
case("yaml_bytes", "aliased text.yaml", function(n)
    return head .. "x-a: &a " .. ("a"):rep(n // 100) .. "\nx-b: [" .. ("*a,"):rep(101) .. "]"
end)
case("yaml_bytes", "aliased blanks.yaml", function(n)
    return head .. "x-a: &a" .. (" "):rep(n // 100) .. "1\nconstants: {c: [" .. ("*a,"):rep(101) .. "]}"
end)
case("yaml_bytes", "parsed text", function(n, context)
    neap.parse(head .. ("#"):rep(1000):rep(n // 1000 + 1), { context = context })
end)
case("yaml_nesting", "brackets.yaml", function(n) return head .. "x-a: " .. ("["):rep(n) .. ("]"):rep(n) end)
case("yaml_nesting", "dashes.yaml", function(n) return head .. "x-a:\n" .. ("- "):rep(n) end)
case("yaml_nesting", "deep aliases.yaml", function(n)
    return head .. "x-0: &a0 1\n" .. lines(n, "x-%d: &a%d [*a%p]\n")
end)
case("yaml_values", "flow list.yaml", function(n) return head .. "x-a: [" .. ("1,"):rep(n) .. "]" end)
case("yaml_values", "block list.yaml", function(n) return head .. "x-a:\n" .. ("- 1\n"):rep(n) end)
case("yaml_values", "mappings.yaml", function(n) return head .. "x-a:\n" .. ("- {a: ''}\n"):rep(n // 3) end)
case("yaml_values", "laughs.yaml", function(n)
    return head .. "x-0: &a0 1\n" .. lines(doublings(n), "x-%d: &a%d [*a%p, *a%p]\n")
end)
case("yaml_values", "merges.yaml", function(n)
    return head .. "x-a: &a\n" .. lines(99, "  k%d: 1\n") .. "x-b:\n" .. ("- <<: *a\n"):rep(n // 100)
end)
case("expression_nesting", "parentheses.yaml", function(n)
    return head .. "nodes:\n  z: " .. ("("):rep(n) .. "x" .. (")"):rep(n)
end)
case("expression_nesting", "powers.yaml", function(n) return head .. "nodes:\n  z: " .. ("x^"):rep(n) .. "x" end)
case("expression_nesting", "subscripts.yaml", function(n)
    return head .. "nodes:\n  z: " .. ("x["):rep(n) .. "0" .. ("]"):rep(n)
end)
case("graph_nesting", "functions.onnx", function(n) return nested_functions(n, 1) end)
case("graph_nesting", "blocks", function(n, context)
    local g = chain(context, 1)
    for _ = 1, n do
        g = graph_of(context, function(x) return x:blocks({ graph = g, size = 4 }) end)
    end
end)
case("nodes", "one sum.yaml", function(n) return head .. "nodes:\n  z: x" .. ("+x"):rep(n) end)
case("nodes", "many nodes.yaml", function(n) return head .. "nodes:\n" .. lines(n, "  n%d: -x\n") end)
case("nodes", "many mappings.yaml", function(n)
    return head .. "constants:\n" .. lines(n // 2, "  c%d: 1\n")
        .. "nodes:\n" .. lines(n - n // 2, "  n%d: {op: neg, inputs: [x]}\n")
end)
case("nodes", "doubling.yaml", function(n)
    return nested_graphs(doublings(n), "{inputs: {x: f32}, outputs: {y: -x}}", "f(f(x))")
end)
case("nodes", "doubling names.yaml", function(n)
    return nested_graphs(doublings(n // 50), "{inputs: {x: }, nodes: {" .. lines(50, "n%d: x, ") .. "}, outputs: x}",
        "f(f(x))")
end)
case("nodes", "idle graphs.yaml", function(n)
    local levels = doublings(n // 16)
    return nested_graphs(levels, "{inputs: {x: f32}, outputs: {y: -x}}", "f(f(x))"):gsub("\ngraphs: .*", "\n")
        .. head .. "graphs:\n"
        .. lines(16, "  f%d: {graphs: {f: *g" .. levels .. "}, inputs: {x: f32}, outputs: {y: f(x)}}\n")
end)
case("nodes", "many nodes.onnx", function(n)
    local nodes = list(n, function(i) return onnx.node("Neg", { "x" }, i == 1 and "y" or "n" .. i) end)
    return onnx.model { nodes = nodes }
end)
case("nodes", "doubling.onnx", function(n) return nested_functions(doublings(n), 2) end)
case("nodes", "many calls", function(n, context)
    local other = chain(context, n // 8)
    graph_of(context, function(x, g)
        for _ = 1, 8 do
            x = g:call(other, { x }).y
        end
        return x
    end)
end)
case("nodes", "many blocks", function(n, context)
    local inner = chain(context, n // 8)
    graph_of(context, function(x)
        for _ = 1, 8 do
            x = x:blocks({ graph = inner, size = 4 })
        end
        return x
    end)
end)
case("image_pixels", "square.png", function(n) return empty_png(math.ceil(n ^ 0.5), math.ceil(n ^ 0.5)) end)
case("image_pixels", "line.png", function(n) return empty_png(n, 1) end)
case("image_pixels", "baseline.jpg", function(n) return empty_jpeg("\xFF\xC0", math.ceil(n ^ 0.5)) end)
case("image_pixels", "progressive.jpg", function(n) return empty_jpeg("\xFF\xC2", math.ceil(n ^ 0.5)) end)

case("rank", "rank.yaml", function() return "inputs: {x: {shape: [1, 1, 1, 1, 1, 1, 1, 1, 1]}}\noutputs: x" end)
case("rank", "rank.onnx", function() return onnx.model { inputs = { onnx.input("y", ones) } } end)
case("rank", "rank of weights.onnx", function() return empty_initializer(ones) end)
case("rank", "rank.npy", function() return empty_npy("(1,1,1,1,1,1,1,1,1)") .. "four" end)
case("rank", "rank.safetensors", function() return empty_safetensors("[1,1,1,1,1,1,1,1,1]", 1) .. "1" end)
case("rank", "zeros", function() neap.zeros(ones) end)
case("rank", "nested lists", function() neap.tensor { { { { { { { { { 1 } } } } } } } } } end)
case("rank", "reshape", function() neap.zeros({ 1 }):reshape(ones) end)

case("cut off", "claims 4 TiB.npy", function() return empty_npy("(1099511627776,)") end)
case("cut off", "claims 900 MB.npy", function() return empty_npy("(225000000,)") end)
case("cut off", "long header.npy", function() return "\x93NUMPY\2\0\xFF\xFF\xFF\xFF{" end)
case("cut off", "claims 1 TiB.safetensors", function() return empty_safetensors("[1099511627776]", 1 << 40) end)
case("cut off", "long header.safetensors", function() return string.pack("<I8", 1 << 62) .. "{}" end)
case("but has 4", "claims 4 TiB.onnx", function() return empty_initializer({ 1 << 20, 1 << 20 }) end)
case("past the end", "long field.onnx", function() return "\x3A" .. onnx.varint(1 << 62) .. "graph" end)
case("cut off", "claims 2 GB.wav", function()
    return string.pack("<c4I4c8I4I2I2I4I4I2I2c4I4c4", "RIFF", 2000000036, "WAVEfmt ", 16, 1, 1, 48000, 96000, 2, 16,
        "data", 2000000000, "four")
end)

for name, node in pairs {
    ["constant"] = "{value: 1, shape: [100000, 100000]}",
    ["folded sum"] = "x + cum_sum(constant_of_shape([100000, 100000], 1.0))",
    ["folded product"] = "x + matmul(constant_of_shape([100000, 1], 1.0), constant_of_shape([1, 100000], 1.0))",
    ["range"] = "x + cum_sum(range(0, 1e12, type=f32))",
    ["tile"] = "tile(x, [100000, 100000])",
    ["pad"] = "pad(x, [0, 0, 100000, 100000])",
    ["resize"] = "resize_image(x, [100000, 100000])",
    ["one_hot"] = "one_hot(cast(x, i32), 10000000000)",
    ["bins"] = "histogram(x, 2000000000, [0, 1])",
    ["delay"] = "delay(x, frames=268435456)",
    ["transform"] = "rfft(x, 2147483647)",
    ["window"] = "stft(pad(x, [0, 0, 0, 1000000])[..., None], frame_step=1, frame_length=500000)",
} do
    case("memory limit", name .. ".yaml", function()
        return "inputs: {x: {type: f32, shape: [1, 1]}}\noutputs: z\nnodes:\n  z: " .. node
    end)
end
case("memory limit", "folded.onnx", function()
    local tensors = { onnx.tensor("shape", "i64", { 3 }, string.pack("<i8i8i8", 100000, 100000, 2)) }
    return onnx.model { tensors = tensors, nodes = { onnx.node("ConstantOfShape", { "shape" }, "c"),
        onnx.node("Softmax", { "c" }, "s", { axis = 0 }), onnx.node("Add", { "x", "s" }, "y") } }
end)

---Gives the case to Neap on a context. A graph that loads is also run.
---@param past PastLimit
---@param context neap.Context
---@param n integer
---@param path string of the case's file, which is there already
local function try(past, context, n, path)
    if past.act then
        past.act(n, context)
    elseif past.file ~= "yaml" and past.file ~= "onnx" then
        neap.read(path, { context = context })
    else
        local g = neap.load(path, { context = context })
        if past.words == "memory limit" then
            g:compile():run({ x = neap.zeros(g:inputs()[1].shape) })
        end
    end
end

return { cases = cases, try = try }
