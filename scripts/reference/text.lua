-- What the generators of text share.
local text = {}

---Collects the lines of a file.
---@return fun(format?: string, ...: any) add
---@return fun(): string finish
function text.new()
    local lines = {}
    return function(format, ...)
        lines[#lines + 1] = (format or ""):format(...)
    end, function()
        return table.concat(lines, "\n") .. "\n"
    end
end

---@generic T
---@param list T[]
---@param describe fun(item: T): string
---@param separator string
---@return string
function text.join(list, describe, separator)
    local parts = {}
    for i, item in ipairs(list) do
        parts[i] = describe(item)
    end
    return table.concat(parts, separator)
end

return text
