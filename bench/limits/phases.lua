-- Takes one graph through its life, and prints the CPU seconds of each phase.
-- usage: neap run phases.lua FOLDER SHAPE SIZE [FILE], where without a file Lua builds it
local neap = require "neap"
local front_ends, shapes = require "front_ends", require "shapes"

local folder, shape = arg[1], shapes.all[math.tointeger(arg[2])]
local entries = not arg[4] and shapes.entries_of(shape, assert(math.tointeger(arg[3])))

---@param name string
---@param action function
---@return any result the action's
local function phase(name, action)
  local start = os.clock()
  local result = action()
  print(name, os.clock() - start)
  return result
end

if shape.fails then
  phase("load", function() assert(not pcall(neap.load, arg[4])) end)
  return
end
local g = phase("load", function()
  return entries and front_ends.lua(entries) or neap.load(arg[4])
end)
local inputs, params = {}, {}
for _, input in ipairs(g:inputs()) do
  inputs[input.name] = neap.full({ 4, 4 }, 0.25)
end
for _, param in ipairs(g:params()) do
  params[param.name] = 0.125
end
local p = phase("plan", function()
  local made = g:compile()
  made:prepare(inputs)
  return made
end)
phase("run", function()
  local outputs = {}
  for _ = 1, 10 do
    p:set(params)
    p:run(inputs, outputs)
  end
end)
phase("advice", function() return p:advisories() end)
phase("reload", function()
  p:restore(p:snapshot())
  p:reload(g)
end)
phase("save", function() g:save(folder .. "/saved.yaml") end)
