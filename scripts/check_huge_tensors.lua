-- Takes tensors of more than 2^31 elements, and 2^32 bytes, through each kind of step and file.
-- It needs 9 GB of memory and 5 GB of disk, so the tests only touch the ends of such tensors.
-- Steps that would widen its bytes are in `test_limits_huge thorough`.
-- usage: neap run scripts/check_huge_tensors.lua FOLDER [WORD], for the checks that have the word
local neap = require "neap"

local folder = assert(arg[1], "give a folder for the files")
local ROWS, COLUMNS = 32800, 65539
local COUNT = ROWS * COLUMNS

-- x is zero except at these positions.
local marks = { [5] = 3, [(1 << 31) - 1] = 7, [1 << 31] = 11, [(1 << 31) + 70000] = 40,
  [COUNT - 1] = 17 }
local TOTAL, PEAK_AT = 78, (1 << 31) + 70000

---@param row integer
---@param column integer
---@return integer
local function x_at(row, column)
  return column >= 0 and column < COLUMNS and marks[row * COLUMNS + column] or 0
end

local x = neap.zeros({ ROWS, COLUMNS }, "u8")
for at, value in pairs(marks) do
  x:set(at // COLUMNS, at % COLUMNS, value)
end

---Compares the two around each mark, and where a position in 31 bits would put it.
---@param expected fun(row: integer, column: integer): number
---@param got fun(row: integer, column: integer): any
local function compare(expected, got)
  for mark in pairs(marks) do
    for _, shift in ipairs { 0, -1, 1, -2, -COLUMNS, COLUMNS, -(1 << 31) } do
      local row, column = (mark + shift) % COUNT // COLUMNS, (mark + shift) % COUNT % COLUMNS
      local want, have = expected(row, column), got(row, column)
      assert(want == have, ("at %d, %d: %s, not %s"):format(row, column, have, want))
    end
  end
end

---@param build fun(x: neap.Value, g: neap.Graph): neap.Value
---@param context? neap.Context
---@return neap.Tensor
local function result_of(build, context)
  local g <close> = neap.graph()
  g:output("y", build(g:input("x", "u8", x.shape), g))
  local p <close> = g:compile({ context = context })
  return p:run({ x = x }).y
end

---@param build fun(x: neap.Value, g: neap.Graph): neap.Value
---@param expected fun(row: integer, column: integer): number
---@param index? fun(row: integer, column: integer): ... where the result has that element
---@param context? neap.Context
---@return function
local function gives(build, expected, index, context)
  return function()
    local y <close> = result_of(build, context)
    compare(expected, function(row, column)
      return y:get((index or function(...) return ... end)(row, column))
    end)
  end
end

---@param row integer
---@param column integer
---@param fold fun(a: integer, b: integer): integer
---@return integer
local function around(row, column, fold)
  local result = 0
  for i = 0, 8 do
    result = fold(result, x_at(row + i // 3 - 1, column + i % 3 - 1))
  end
  return result
end

---@param counts fun(at: integer): boolean
---@return integer
local function sum_of_marks(counts)
  local sum = 0
  for at, value in pairs(marks) do
    sum = sum + (counts(at) and value or 0)
  end
  return sum
end

---@param row integer
---@return integer
local function row_sum(row) return sum_of_marks(function(at) return at // COLUMNS == row end) end

---@param v neap.Value
---@return neap.Value
local function flat(v) return v:reshape({ -1 }) end

---@param row integer
---@param column integer
---@return integer
local function position(row, column) return row * COLUMNS + column end

---@param v neap.Value
---@return neap.Value
local function scaled(v) return flat(v) * 3 + 1 end

---@type [string, function][]
local checks = {
  { "map", gives(scaled, function(r, c) return x_at(r, c) * 3 + 1 end, position) },
  { "map without the JIT", gives(scaled, function(r, c) return x_at(r, c) * 3 + 1 end, position,
    neap.context { jit = false }) },
  { "map into 2^32 bytes", gives(function(v) return v:cast("i16") * -100 end,
    function(r, c) return x_at(r, c) * -100 end) },
  { "positions", gives(function(v, g) return flat(v) + (g:range(0, COUNT) >> 25):cast("u8") end,
    function(r, c) return x_at(r, c) + (position(r, c) >> 25) end, position) },
  { "gather", gives(function(v, g) return v:gather(g:range(ROWS - 1, -1, -1)) end, x_at,
    function(r, c) return ROWS - 1 - r, c end) },
  { "transpose", gives(function(v) return v:transpose() end, x_at,
    function(r, c) return c, r end) },
  { "reversed view", gives(function(v) return flat(v):slice("::-1") end, x_at,
    function(r, c) return COUNT - 1 - position(r, c) end) },
  { "pad", gives(function(v) return v:pad({ 2, 1, 0, 0 }) end, x_at,
    function(r, c) return r + 2, c + 1 end) },
  { "scatter", gives(function(v) return flat(v):scatter_elements({ PEAK_AT }, { 99 }) end,
    function(r, c) return position(r, c) == PEAK_AT and 99 or x_at(r, c) end, position) },
  { "sum", function() assert(result_of(function(v) return v:sum() end):item() == TOTAL) end },
  { "stencil", gives(function(v) return v:dilate(1):cast("u8") end,
    function(r, c) return around(r, c, math.max) end) },
  { "product of bytes", gives(function(v)
    return v:matmul_integer(neap.full({ COLUMNS, 1 }, 1, "i8"))
  end, row_sum, function(r) return r, 0 end) },
  { "product", gives(function(v, g)
    local rows = (g:range(0, ROWS) % 101):cast("f32"):reshape({ ROWS, 1 })
    return rows:matmul(neap.full({ 1, COLUMNS }, 2) + v:slice("1:2")):cast("u8")
  end, function(r) return r % 101 * 2 end) },
  { ".npy", function()
    neap.write(folder .. "/x.npy", x)
    local y <close> = neap.read(folder .. "/x.npy")
    assert(os.remove(folder .. "/x.npy"))
    compare(x_at, function(r, c) return y:get(r, c) end)
  end },
  { ".safetensors", function()
    neap.write(folder .. "/x.safetensors", { a = x, b = x, c = neap.tensor(9, "u8") })
    x:close() -- reading holds the file beside its tensors
    local read = neap.read(folder .. "/x.safetensors")
    assert(os.remove(folder .. "/x.safetensors"))
    compare(x_at, function(r, c) return read.b:get(r, c) end)
    assert(read.c:item() == 9)
  end },
}

local failed = 0
for _, check in ipairs(checks) do
  if check[1]:find(arg[2] or "", 1, true) then
    local start = os.clock()
    local ok, message = pcall(check[2])
    failed = failed + (ok and 0 or 1)
    print(("%-22s %5.1f s  %s"):format(check[1], os.clock() - start, ok and "ok" or message))
    io.flush()
    collectgarbage()
  end
end
os.exit(failed == 0)
