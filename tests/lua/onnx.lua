-- Writes small ONNX models, for inputs that are made up on the spot.
local onnx = {}

---@param n integer
---@return string
function onnx.varint(n)
    local bytes = ""
    while n >> 7 ~= 0 do
        bytes, n = bytes .. string.char(n & 0x7F | 0x80), n >> 7
    end
    return bytes .. string.char(n)
end

---A field of a message. A list repeats it, and nil leaves it out.
---@param number integer
---@param value? integer|string|(integer|string)[]
---@return string
function onnx.field(number, value)
    if type(value) == "number" then
        return onnx.varint(number << 3) .. onnx.varint(value)
    elseif type(value) == "string" then
        return onnx.varint(number << 3 | 2) .. onnx.varint(#value) .. value
    end
    local fields = {}
    for i, item in ipairs(value or {}) do
        fields[i] = onnx.field(number, item)
    end
    return table.concat(fields)
end

local field = onnx.field

---An operator whose name begins in lower case is one of the model's functions.
---@param operator string
---@param inputs string[]
---@param outputs string|string[]
---@param attributes? table<string, integer|integer[]>
---@return string
function onnx.node(operator, inputs, outputs, attributes)
    local node = field(1, inputs) .. field(2, outputs) .. field(4, operator)
    for name, value in pairs(attributes or {}) do
        local typed = type(value) == "table" and field(8, value) .. field(20, 7) or field(3, value) .. field(20, 2)
        node = node .. field(5, field(1, name) .. typed)
    end
    return operator:find("^%l") and node .. field(7, "own") or node
end

---An input of f32.
---@param name string
---@param shape (integer|string)[]
---@return string
function onnx.input(name, shape)
    local sizes = {}
    for i, size in ipairs(shape) do
        sizes[i] = field(type(size) == "string" and 2 or 1, size)
    end
    return field(1, name) .. field(2, field(1, field(1, 1) .. field(2, field(1, sizes))))
end

---@param name string
---@param type "f32"|"i64"
---@param shape integer[]
---@param bytes string
---@return string
function onnx.tensor(name, type, shape, bytes)
    return field(1, shape) .. field(2, type == "f32" and 1 or 7) .. field(8, name) .. field(9, bytes)
end

---A function from its input x to its output y.
---@param name string
---@param nodes string[]
---@return string
function onnx.define(name, nodes)
    return field(1, name) .. field(4, "x") .. field(5, "y") .. field(7, nodes) .. field(10, "own")
end

---@class OnnxParts
---@field nodes? string[]
---@field inputs? string[] x, of two elements, unless given
---@field outputs? string[] names; y unless given
---@field tensors? string[]
---@field functions? string[]
---@field fields? string more of the graph, already encoded

---@param parts OnnxParts
---@return string
function onnx.model(parts)
    local outputs = {}
    for i, name in ipairs(parts.outputs or { "y" }) do
        outputs[i] = field(1, name)
    end
    local graph = field(1, parts.nodes) .. field(5, parts.tensors) .. (parts.fields or "")
        .. field(11, parts.inputs or onnx.input("x", { 2 })) .. field(12, outputs)
    local opsets = { field(2, 20), field(1, "own") .. field(2, 1) }
    return field(1, 9) .. field(8, opsets) .. field(7, graph) .. field(25, parts.functions)
end

return onnx
