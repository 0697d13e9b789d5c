-- Runs each job at two sizes, ten times apart, and prints how its CPU time and peak memory grow.
-- usage: neap run growth.lua FOLDER [NODES] [JOB ...], with the program in NEAP_PROGRAM
local neap = require "neap"
local front_ends, shapes = require "front_ends", require "shapes"

local folder, here = arg[1], arg[0]:match("(.*/)") or ""
local nodes, wanted = 1000, {}
for i = 2, #arg do
  nodes = math.tointeger(arg[i]) or nodes
  wanted[arg[i]] = not math.tointeger(arg[i]) or nil
end

-- Caches make a large job slower per item, so a ratio has to be well past 10 to count, and below
-- these times it is noise.
local MOST_RATIO, SHORTEST, RESOLUTION = 25, 0.1, 0.002
local suspects = 0

---@alias Figures { [integer]: string, [string]: number } by name, and the names in order

---Runs the program, and adds its phases, its whole time and its peak memory to the figures.
---@param figures Figures
---@param name string
---@param arguments string
local function measure(figures, name, arguments)
  local command = [[/usr/bin/time -f '%s\t%%U+%%S\n%s MB\t%%M' "$NEAP_PROGRAM" %s 2>&1]]
  local pipe <close> = assert(io.popen(command:format(name, name, arguments)))
  local printed = pipe:read("a")
  assert(not printed:find("Command %a+ .* %d+\n"), printed:sub(-2000))
  for key, first, second in printed:gmatch("([%a ]+)\t([%d.e-]+)%+?([%d.]*)\n") do
    figures[#figures + 1] = key
    figures[key] = (first + (tonumber(second) or 0)) / (key:find("MB") and 1024 or 1)
  end
end

---@param title string
---@param size integer
---@param job fun(figures: Figures, size: integer)
local function compare(title, size, job)
  local small, large, cells = {}, {}, {}
  job(small, size)
  job(large, 10 * size)
  for i, key in ipairs(large) do
    local ratio = large[key] / math.max(small[key], key:find("^%u") and 0.01 or RESOLUTION)
    local is_suspect = ratio > MOST_RATIO and large[key] > SHORTEST
    suspects = suspects + (is_suspect and 1 or 0)
    cells[i] = ("%s %.3g x%.0f%s"):format(key, large[key], ratio, is_suspect and " (!)" or "")
  end
  print(("%-14s %s"):format(title, table.concat(cells, ", ")))
end

---@param name string
---@param contents string
---@return string path
local function write(name, contents)
  local file <close> = assert(io.open(folder .. "/" .. name, "wb"))
  assert(file:write(contents))
  return folder .. "/" .. name
end

print("Seconds and megabytes of the large job, and their ratio to those of one a tenth its size.")
for index, shape in ipairs(shapes.all) do
  for front in (shape.fronts or "yaml onnx lua"):gmatch("%a+") do
    local title = shape.name .. "." .. front
    if not next(wanted) or wanted[shape.name] or wanted[front] or wanted[title] then
      compare(title, nodes, function(figures, n)
        local file = front == "lua" and ""
          or write("graph." .. front, front_ends[front](shapes.entries_of(shape, n)))
        measure(figures, "All",
          ("run %sphases.lua %s %d %d %s"):format(here, folder, index, n, file))
        if front == "yaml" and not shape.fails then
          measure(figures, "Report", ("report %s --html %s/report.html"):format(file, folder))
        end
      end)
    end
  end
end

---@param rows integer
---@return neap.Tensor
local function picture(rows)
  return neap.from_float(neap.random_uniform({ rows, 1000, 3 }))
end

local examples = here .. "../../examples/"

---@type { name: string, size: integer, prepare: fun(size: integer): string }[]
local file_jobs = {
  { name = "image", size = 2000, prepare = function(rows)
    neap.write(folder .. "/in.jpg", picture(rows))
    return "run " .. examples .. "unsharp.yaml -i @/in.jpg -o @/out.jpg"
  end },
  { name = "audio", size = 60, prepare = function(seconds)
    neap.write(folder .. "/in.wav", neap.random_uniform({ 48000 * seconds, 2 }), { rate = 48000 })
    return "run " .. examples .. "effects.yaml -i @/in.wav -o @/out.wav"
  end },
  { name = "batch", size = 500, prepare = function(count)
    for i = 1, count do
      neap.write(("%s/in%d.png"):format(folder, i), neap.zeros({ 8 + i % 50, 8, 3 }, "u8"))
    end
    return "run " .. examples .. "unsharp.yaml -i '@/in*.png' -o '@/out{stem}.png'"
  end },
}
for _, job in ipairs(file_jobs) do
  if not next(wanted) or wanted[job.name] then
    compare(job.name, job.size, function(figures, size)
      measure(figures, "All", (job.prepare(size):gsub("@", folder)))
    end)
  end
end
print(("%d figures grow more than %d times"):format(suspects, MOST_RATIO))
os.exit(suspects == 0)
