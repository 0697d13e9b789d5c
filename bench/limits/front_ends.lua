-- Spells the entries of shapes.lua in each front end. Every value is f32[4, 4].
local neap = require "neap"
local onnx = require "onnx"

local takes_list = { concat = true, add_n = true }

local inner_graphs = {
  inner = [[{inputs: {x: f32}, state: {s: {shape: [4, 4], next: y}}, nodes: {y: tanh(x + s)},
    outputs: [y], silence: slow_path}]],
  narrow = [[{inputs: {x: f32}, outputs: {y: "cast(cast(cast(x, u8) * 3, f64) * 0.5, f32)"}}]],
}

local front_ends = {}

---@param entries Entry[]
---@return string
function front_ends.yaml(entries)
  local forms = {
    input = "  %s: {type: f32, shape: [%s, 4]}",
    param = "  %s: 0.5",
    constant = "  %s: {value: %s, shape: [4, 4]}",
    state = "  %s: {shape: [4, 4], next: %s}",
    node = "  %s: %s",
    output = "  %s: %s",
  }
  local lines = { "graphs:" }
  for name, text in pairs(inner_graphs) do
    lines[#lines + 1] = ("  %s: %s"):format(name, text)
  end
  for kind, form in pairs(forms) do
    lines[#lines + 1] = kind == "state" and "state:" or kind .. "s:"
    for i, entry in ipairs(entries) do
      if entry.kind == kind then
        local text = table.concat(entry.operands, ", ")
        text = entry.op and (takes_list[entry.op] and "%s([%s])" or "%s(%s)"):format(entry.op, text)
          or kind == "input" and (entry.rows or "4")
          or kind == "constant" and tostring(1 / i) or text
        lines[#lines + 1] = form:format(entry.name, text)
      end
    end
  end
  return table.concat(lines, "\n")
end

---@param entries Entry[]
---@return string
function front_ends.onnx(entries)
  local operators = { add = "Add", mul = "Mul", tanh = "Tanh", softmax = "Softmax", add_n = "Sum",
    matmul = "MatMul", transpose = "Transpose", concat = "Concat" }
  local parts = { nodes = {}, inputs = {}, outputs = {}, tensors = {},
    functions = { onnx.define("inner", { onnx.node("Tanh", { "x" }, "y") }) } }
  for i, entry in ipairs(entries) do
    if entry.kind == "input" then
      table.insert(parts.inputs, onnx.input(entry.name, { entry.rows or 4, 4 }))
    elseif entry.kind == "constant" then
      local bytes = string.pack("<f", 1 / i):rep(16)
      table.insert(parts.tensors, onnx.tensor(entry.name, "f32", { 4, 4 }, bytes))
    elseif entry.kind == "output" then
      table.insert(parts.outputs, entry.operands[1])
    else
      table.insert(parts.nodes, onnx.node(operators[entry.op] or entry.op, entry.operands,
        entry.name, entry.op == "concat" and { axis = 0 } or nil))
    end
  end
  return onnx.model(parts)
end

---@param entries Entry[]
---@return neap.Graph
function front_ends.lua(entries)
  local g, values, graphs = neap.graph(), {}, {}
  for name, text in pairs(inner_graphs) do
    graphs[name] = neap.parse(text)
  end
  for i, entry in ipairs(entries) do
    local name, operands = entry.name, {}
    for k, operand in ipairs(entry.operands) do
      operands[k] = values[operand]
    end
    if entry.kind == "input" then
      values[name] = g:input(name, "f32", { entry.rows or 4, 4 })
    elseif entry.kind == "param" then
      values[name] = g:param(name, 0.5)
    elseif entry.kind == "constant" then
      values[name] = g:constant(neap.full({ 4, 4 }, 1 / i))
    elseif entry.kind == "state" then
      values[name] = g:state(name, neap.zeros({ 4, 4 }))
      g:update(values[name], operands[1])
    elseif entry.kind == "output" then
      g:output(name, operands[1])
    elseif graphs[entry.op] then
      values[name] = g:call(graphs[entry.op], operands).y
    elseif takes_list[entry.op] then
      values[name] = neap[entry.op](operands)
    else
      values[name] = neap[entry.op](table.unpack(operands))
    end
  end
  return g
end

return front_ends
