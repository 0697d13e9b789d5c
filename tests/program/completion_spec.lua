local program = require "program"

---@param path string from the repository's root
---@return string
local function source(path)
    local file <close> = assert(io.open("../../" .. path, "rb"))
    return file:read("a")
end

---What Bash would offer at the end of a line, of which it replaces only `piece`.
---@param line string
---@param piece string?
---@return string
local function offers(line, piece)
    program.write("complete.sh", source("packaging/neap.bash") .. [[
compopt() { COMPREPLY=(FILES); }
COMP_LINE=$1 COMP_POINT=${#1} _neap neap "$2"
printf %s "${COMPREPLY[*]}"]])
    return program.succeeds(("bash complete.sh '%s' '%s'"):format(line, piece or line:match("%S*$"))).out
end

describe("completion", function()
    before_each(program.enter)
    after_each(program.leave)

    it("comes from a help that names each command and flag of the program", function()
        local help, count = program.succeeds("neap --help").out, 0
        for long, rest in source("lua/program/arguments.c"):gmatch('\n    {"(%-%-[%w-]+)", ([^,\n]*)') do
            local short = rest:match('"(%-%a)"')
            local has_long = help:find(" " .. long:gsub("%-", "%%-") .. "[%s,]")
            assert(has_long or short and help:find(" " .. short .. " ", 1, true), long)
            count = count + 1
        end
        for command in source("lua/program/main.c"):gmatch('\n    {"(%a+)", ') do
            assert(help:find("\n  " .. command .. " "), command)
            count = count + 1
        end
        assert(count > 30, "the tables have moved")
    end)

    it("offers commands, operations, and the flags that a command takes", function()
        assert.equal("run report", offers("neap r"))
        assert.equal("tune", offers("neap --threads 2 --json t"))
        assert.equal("gaussian_blur", offers("neap ops gaus"))
        assert.equal("--help --html", offers("neap report g.yaml --h"))
        assert.equal("--help", offers("neap --isa avx2 check g.yaml --h"))
    end)

    it("offers a flag's values", function()
        assert.equal("on off", offers("neap run --jit "))
        assert.equal("max", offers("neap run --fusion=m", "m"))
        assert.equal("0", offers("neap run --device cuda:", ""))
        assert.equal("", offers("neap run --threads "))
    end)

    it("leaves files to Bash", function()
        for _, line in ipairs({ "neap check ", "neap run a\\ b", "neap run g.yaml -i x=", "neap run s.lua -" }) do
            assert.equal("FILES", offers(line))
        end
    end)
end)
