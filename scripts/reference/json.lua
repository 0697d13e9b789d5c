-- Writes a schema as JSON, always in the same order.
local json = { null = {} }

local WIDTH = 160

---@param text string
---@return string
local function quote(text)
    return '"' .. text:gsub('[%c"\\]', function(character)
        local is_control = character:find("%c")
        return is_control and ("\\u%04x"):format(character:byte()) or "\\" .. character
    end) .. '"'
end

---@param value any An empty table is an object.
---@param indent? string
---@return string
function json.encode(value, indent)
    if value == json.null then
        return "null"
    elseif type(value) ~= "table" then
        return type(value) == "string" and quote(value) or tostring(value)
    end
    indent = indent or ""
    local items, inner, is_list = {}, indent .. "  ", #value > 0
    for key, item in pairs(value) do
        local text = json.encode(item, inner)
        items[is_list and key or #items + 1] = is_list and text or quote(key) .. ": " .. text
    end
    if not is_list then
        table.sort(items)
    end
    local body = table.concat(items, ", ")
    if #items > 1 and #body > WIDTH or body:find("\n") then
        body = "\n" .. inner .. table.concat(items, ",\n" .. inner) .. "\n" .. indent
    end
    return (is_list and "[%s]" or "{%s}"):format(body)
end

return json
