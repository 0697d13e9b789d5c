-- Graphs that grow in one way each. A graph is a list of entries, which front_ends.lua spells.

---@alias Kind "input"|"param"|"constant"|"state"|"node"|"output"

---@class Entry
---@field kind Kind
---@field name string
---@field op? string
---@field operands string[] also a state's next value, and what an output gives
---@field rows? string the name of an input's first size

---@class Shape
---@field name string
---@field build fun(n: integer)
---@field fronts? string those that can say it, if not all
---@field fails? boolean

---@type Entry[]
local entries = {}

---@param kind Kind
---@param op? string
---@param operands? string[]
---@return string name
local function add(kind, op, operands)
  local name = kind:sub(1, 1) .. #entries
  entries[#entries + 1] = { kind = kind, name = name, op = op, operands = operands or {} }
  return name
end

---@param op string
---@param ... string
---@return string
local function node(op, ...) return add("node", op, { ... }) end

---@param value string
local function output(value) add("output", nil, { value }) end

---@param step fun(y: string, x: string, i: integer): string
---@return fun(n: integer)
local function chain(step)
  return function(n)
    local x = add("input")
    local y = x
    for i = 1, n do
      y = step(y, x, i)
    end
    output(y)
  end
end

---Every link of a chain is read again by one last node, so all of them are alive at once.
---@param op string
---@param link string
---@return fun(n: integer)
local function gathered(op, link)
  return function(n)
    local links = { add("input") }
    for i = 2, n do
      links[i] = node(link, links[i - 1])
    end
    output(add("node", op, links))
  end
end

---@param op string
---@return fun(n: integer)
local function repeated(op) return chain(function(y) return node(op, y) end) end

---@param kind Kind
---@return fun(n: integer)
local function summed(kind) return chain(function(y) return node("add", y, add(kind)) end) end

---@type Shape[]
local shapes = {
  { name = "maps",
    build = chain(function(y, x, i) return node(i % 2 == 0 and "add" or "mul", y, x) end) },
  { name = "views", build = chain(function(y, x) return node("transpose", node("add", y, x)) end) },
  { name = "rows", build = repeated("softmax") },
  { name = "stencils", build = repeated("box_blur"), fronts = "yaml lua" },
  { name = "layers",
    build = chain(function(y) return node("tanh", node("matmul", y, add("constant"))) end) },
  { name = "folds", build = function(n)
    local y = add("constant")
    for _ = 1, n do
      y = node("softmax", y)
    end
    output(node("add", y, add("input")))
  end },
  { name = "fan",
    build = chain(function(y, x) return node("add", y, node("mul", x, add("constant"))) end) },
  { name = "concat", build = gathered("concat", "softmax") },
  { name = "add_n", build = gathered("add_n", "tanh") },
  { name = "inputs", build = summed("input") },
  { name = "sizes", build = chain(function(y)
    local x = add("input")
    entries[#entries].rows = x:upper()
    return node("add", y, x)
  end) },
  { name = "outputs", build = chain(function(y)
    output(y)
    return node("tanh", y)
  end) },
  { name = "params", build = summed("param"), fronts = "yaml lua" },
  { name = "states", build = chain(function(y) return node("add", y, add("state", nil, { y })) end),
    fronts = "yaml lua" },
  { name = "filters", build = repeated("envelope"), fronts = "yaml lua" },
  { name = "calls", build = repeated("inner") },
  { name = "advice", build = repeated("narrow"), fronts = "yaml lua" },
  { name = "names", build = chain(function(y, _, i) return node("add", y, "m" .. i) end),
    fronts = "yaml", fails = true },
  { name = "unknown", build = chain(function(y, _, i) return node("Op" .. i, y) end),
    fronts = "yaml onnx", fails = true },
}

---@param shape Shape
---@param n integer
---@return Entry[]
local function entries_of(shape, n)
  entries = {}
  shape.build(n)
  return entries
end

return { all = shapes, entries_of = entries_of }
