-- Writes the man page and the shell completions from the program's help, and from what it accepts.
--
--     build/bin/neap run scripts/generate_usage.lua build/bin/neap [--check]
--
-- With --check it writes nothing, and fails if a file is out of date.
if not arg[1] or #arg > 2 or (arg[2] or "--check") ~= "--check" then
    error("usage: generate_usage.lua PROGRAM [--check]", 0)
end

---@class UsageFlag
---@field name string
---@field value string? how the help writes it
---@field meaning string
---@field choices string? separated by spaces
---@field takers string[]? the commands, unless all take it

-- For these flags, the help names only a variable, or leans on the line before.
local meanings = {
    ["--encoding"] = "the samples of sound outputs: f32, i16, i24 or i32",
    ["--threads"] = "how many threads compute (the usable cores)",
    ["--isa"] = "the instruction set (the best that can run)",
    ["--jit"] = "whether to generate machine code (on)",
    ["--fusion"] = "max allows rewrites that change last bits, and on gives the bits of off (max)",
    ["--device"] = "where to compute (cpu)",
    ["--memory-limit"] = "the most memory to use, such as 512M (all that there is)",
    ["--tuning"] = "the tuning file (one for this CPU, in ~/.cache/neap)",
    ["--json"] = "print the result as one line of JSON",
    ["--help"] = "list the commands and flags",
    ["--version"] = "print the version",
}

---@param words string
---@return string output
local function run(words)
    local command = ("'%s' %s 2>&1"):format(arg[1]:gsub("'", [['\'']]), words)
    local pipe <close> = assert(io.popen(command))
    return pipe:read("a")
end

local forms, commands, flags, variables = {}, {}, {}, {}

---@param usage string such as "--jit on|off"
---@param text string
local function add_flag(usage, text)
    local name, value = usage:match("^(%S+) ?(.*)")
    local flag = { name = name, value = value ~= "" and value or nil }
    flag.meaning = meanings[name] or text:gsub("^[%l, ]*report: ", "")
    local listed = text:match(": (%w+, [%w, ]+ or %w+)$")
    if value:find("^[^%u]+|[^%u]+$") then
        flag.choices = value:gsub("|", " ")
    elseif listed and flag.value then
        flag.choices = listed:gsub(",", ""):gsub(" or ", " ")
    end
    if text:find("^NEAP_") or text == "" then
        assert(meanings[name], "describe " .. name .. " in this script")
        variables[#variables + 1] = text ~= "" and { name = text, flag = name } or nil
    else
        flag.takers = {}
    end
    flags[#flags + 1] = flag
end

for line in run("--help"):gmatch("\n  ([^\n]+)") do
    local usage, text = line:match("^(.-)  +(.*)")
    if not usage then
        line:gsub("[^, ]+", function(name) add_flag(name, "") end)
    elseif usage:find("^%-") then
        add_flag(usage, text)
    else
        local name = usage:match("%S+")
        forms[#forms + 1] = { name = name, usage = usage, meaning = text }
        commands[#commands + (commands[#commands] == name and 0 or 1)] = name
    end
end
assert(#commands > 0, arg[1] .. " gave no help")

-- The program checks a command's flags first, and then stops at the instruction set.
for _, flag in ipairs(flags) do
    for _, command in ipairs(flag.takers and commands or {}) do
        local value = flag.choices and flag.choices:match("%S+") or flag.value and "1" or ""
        local subject = command == "info" and "" or "graph.yaml"
        local answer = run(("%s %s %s %s --isa none"):format(command, subject, flag.name, value))
        if not answer:find(command .. " does not take") then
            table.insert(flag.takers, command)
        end
    end
end

---@generic T
---@param list T[]
---@param describe fun(item: T): string? nil leaves the item out
---@param separator string?
---@return string
local function each(list, describe, separator)
    local parts = {}
    for _, item in ipairs(list) do
        parts[#parts + 1] = describe(item)
    end
    return table.concat(parts, separator or "\n")
end

---@param flag UsageFlag
---@param command string
---@return boolean
local function takes(flag, command)
    return not flag.takers or (" " .. table.concat(flag.takers, " ") .. " "):find(
        " " .. command .. " ", 1, true) ~= nil
end

---@param flag UsageFlag
---@return boolean
local function names_file(flag)
    return flag.value ~= nil and (flag.value:find("PATH") or flag.value:find("VALUE")) ~= nil
end

---@param text string
---@return string
local function roff(text)
    return (text:gsub("[-'~]", { ["-"] = "\\-", ["'"] = "\\(aq", ["~"] = "\\(ti" }))
end

---@param usage string
---@param text string
---@return string
local function paragraph(usage, text)
    return ('.TP\n.B "%s"\n%s'):format(roff(usage), roff(text))
end

---@param text string
---@return string
local function zsh_text(text)
    return (text:gsub("[%[%]:]", "\\%0"):gsub("'", [['\'']]))
end

---@param flag UsageFlag
---@return string
local function zsh_flag(flag)
    local action = flag.choices and "(" .. zsh_text(flag.choices) .. ")"
        or names_file(flag) and "_neap_file" or " "
    return ("'*%s%s[%s]%s'"):format(
        flag.name, flag.value and flag.name:find("^%-%-") and "=" or "", zsh_text(flag.meaning),
        flag.value and (":%s:%s"):format(zsh_text(flag.value), action) or "")
end

---One branch of a `case` for each command, with the flags that only some take.
---@param template string
---@param describe fun(flag: UsageFlag): string
---@param separator string
---@return string
local function branches(template, describe, separator)
    return each(commands, function(command)
        local own = each(flags, function(flag)
            return flag.takers and takes(flag, command) and describe(flag) or nil
        end, separator)
        return own ~= "" and template:format(command, own) or nil
    end)
end

local parts = {
    COMMANDS = table.concat(commands, " "),
    MAN_COMMANDS = each(forms, function(form) return paragraph(form.usage, form.meaning) end),
    MAN_FLAGS = each(flags, function(flag)
        local takers = flag.takers and table.concat(flag.takers, ", ") or "every command"
        return paragraph(flag.name .. (flag.value and " " .. flag.value or ""),
            flag.meaning .. "\n.br\nfor " .. takers)
    end),
    MAN_VARIABLES = each(variables, function(variable)
        return paragraph(variable.name, "the default of " .. variable.flag)
    end),
    BASH_VALUES = each(flags, function(flag)
        local action = flag.choices and ("words='%s'"):format(flag.choices)
            or names_file(flag) and "files=1" or "return"
        return flag.value and ("    %s) %s ;;"):format(flag.name, action)
    end),
    BASH_VALUED = each(flags, function(flag) return flag.value and flag.name end, " "),
    BASH_COMMON = each(flags, function(flag) return not flag.takers and flag.name or nil end, " "),
    BASH_FLAGS = branches("    %s) flags+=' %s' ;;", function(flag) return flag.name end, " "),
    ZSH_COMMANDS = each(forms, function(form)
        return ("  '%s:%s'"):format(form.name, zsh_text(form.meaning))
    end),
    ZSH_COMMON = each(flags, function(flag)
        return not flag.takers and "  " .. zsh_flag(flag) or nil
    end),
    ZSH_FLAGS = branches("(%s) flags+=(\n  %s\n) ;;", zsh_flag, "\n  "),
    NOTE = "Generated by scripts/generate_usage.lua from packaging/templates.",
}

---@param path string
---@return string?
local function read(path)
    local file <close> = io.open(path, "rb")
    return file and file:read("a")
end

local folder = arg[0]:match("^(.-)[^/]*$") .. "../packaging/"
for _, name in ipairs({ "neap.1", "neap.bash", "neap.zsh" }) do
    local text = assert(read(folder .. "templates/" .. name)):gsub("@([%u_]+)@", parts)
    if not arg[2] then
        local file <close> = assert(io.open(folder .. name, "wb"))
        assert(file:write(text))
        assert(file:flush())
    elseif read(folder .. name) ~= text then
        error(("packaging/%s is out of date; run: %s run %s %s"):format(
            name, arg[1], arg[0], arg[1]), 0)
    end
end
