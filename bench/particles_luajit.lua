-- The particle step of graphs/particles.yaml for LuaJIT, on FFI arrays.
-- usage: luajit particles_luajit.lua STATE COUNT. STATE holds positions, then velocities, as f32.
-- It reads a number of steps per line, and answers with their seconds. The first step's result
-- replaces the file's contents, for the caller to check.
local ffi = require "ffi"

local path, count = arg[1], assert(tonumber(arg[2]))
local bytes = 2 * count * 3 * ffi.sizeof("float")
local state = ffi.new("float[?]", 2 * count * 3)
local result = ffi.new("float[?]", 2 * count * 3)

---@param from number[] positions, then velocities
---@param to number[] the same after one step
local function step(from, to)
  local dt, gravity, drag, bounce = 0.016, -9.81, 0.1, 0.8
  local damping, velocities = 1 - drag * dt, count * 3
  for p = 0, velocities - 3, 3 do
    local v = p + velocities
    local vx, vz = from[v] * damping, from[v + 2] * damping
    local vy = (from[v + 1] + gravity * dt) * damping
    local y = from[p + 1] + vy * dt
    if y < 0 then
      y, vy = -y, -bounce * vy
    end
    to[p], to[p + 1], to[p + 2] = from[p] + vx * dt, y, from[p + 2] + vz * dt
    to[v], to[v + 1], to[v + 2] = vx, vy, vz
  end
end

local file = assert(io.open(path, "r+b"))
ffi.copy(state, file:read(bytes), bytes)
step(state, result)
file:seek("set")
file:write(ffi.string(result, bytes))
file:close()

for line in io.lines() do
  local start = os.clock()
  for _ = 1, assert(tonumber(line)) do
    step(state, result)
  end
  print(os.clock() - start)
  io.flush()
end
