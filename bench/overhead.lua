-- The fixed cost of a call from Lua. usage: neap run overhead.lua pipeline|immediate
-- It reads a number of calls per line, and answers with their seconds.
local neap = require "neap"

neap.silence("eager_loop") -- that loop is what is timed

local x = neap.tensor { 1, 2, 3, 4 }
local g = neap.graph()
g:output("y", g:input("x", "f32", { 4 }) + 1)
local p = g:compile()
local inputs, outputs = { x = x }, { y = neap.zeros { 4 } }

---@type table<string, fun(count: integer): neap.Tensor>
local loops = {
  pipeline = function(count)
    for _ = 1, count do
      p:run(inputs, outputs)
    end
    return outputs.y
  end,
  immediate = function(count)
    local y = x
    for _ = 1, count do
      y = y + x
    end
    return y
  end,
}

for line in io.lines() do
  local start = neap.clock()
  loops[arg[1]](assert(math.tointeger(line)))
  print(neap.clock() - start)
  io.flush()
end
