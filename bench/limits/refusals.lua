-- Times how soon each input of tests/lua/past_limits.lua is refused, at the default limits.
-- usage: neap run refusals.lua FOLDER [WORD], for the cases that have the word
local neap = require "neap"
local past_limits = require "past_limits"

local MOST_SECONDS = 1
local context = neap.context { memory_limit = "1G" }
local late = 0

print("CPU s  Input                      Error")
for _, past in ipairs(past_limits.cases) do
  local words = past.words or past.limit --[[@as string]]
  local builds_up = past.act and past.limit == "nodes" -- the time would be that of the valid calls
  if not builds_up and (past.name .. " " .. words):find(arg[2] or "", 1, true) then
    local n, path = (neap.info().limits[past.limit] or 0) + 1, arg[1] .. "/in." .. (past.file or "")
    if past.contents then
      local file <close> = assert(io.open(path, "wb"))
      assert(file:write((past.contents(n))))
    end
    collectgarbage()
    local start = os.clock()
    local ok, message = pcall(past_limits.try, past, context, n, path)
    local seconds = os.clock() - start
    local is_late = ok or not message:find(words, 1, true) or seconds > MOST_SECONDS
    late = late + (is_late and 1 or 0)
    print(("%5.2f  %-26s %s%s"):format(seconds, past.name, is_late and "(!) " or "",
      ok and "none" or message:match("[^\n]*"):sub(-100)))
  end
end
print(("%d inputs were not refused by name within %d s"):format(late, MOST_SECONDS))
os.exit(late == 0)
