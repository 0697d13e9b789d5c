-- What the specs share.
local assert = require "luassert"
local lfs = require "lfs"
local neap = require "neap"

local support = {}

support.source_dir = os.getenv("NEAP_SOURCE_DIR") or lfs.currentdir()

---The path of a file of the shared test data, or nil where that is absent.
---@param name string
---@return string?
function support.data(name)
    local path = (os.getenv("NEAP_TEST_DATA") or support.source_dir .. "/../shared") .. "/" .. name
    return lfs.attributes(path) and path or nil
end

---Asserts that `action` raises an error that has `words`, and begins with a line of `action`.
---@param words string
---@param action function
---@return string message
function support.fails(words, action)
    local ok, message = pcall(action)
    assert(not ok, "no error, but expected one with: " .. words)
    assert(message:find(words, 1, true), ("expected '%s' in: %s"):format(words, message))
    local where = debug.getinfo(action, "S")
    local file, line = message:match("^(.-):(%d+): ")
    assert.equal(where.source:sub(2), file)
    line = tonumber(line)
    assert(line >= where.linedefined and line <= where.lastlinedefined, "wrong line: " .. message)
    return message
end

---@return integer line The caller's.
function support.here()
    return debug.getinfo(2, "l").currentline
end

---The advisories of a list that have this code.
---@param code string
---@param advisories neap.Advisory[]
---@return neap.Advisory[]
function support.with_code(code, advisories)
    local found = {}
    for _, advisory in ipairs(advisories) do
        found[#found + 1] = advisory.code == code and advisory or nil
    end
    return found
end

---Asserts a tensor's type and elements.
---@param type string
---@param elements any
---@param tensor neap.Tensor
function support.holds(type, elements, tensor)
    assert.equal(type, tensor.type)
    assert.same(elements, tensor:totable())
end

---Runs a graph that `build` makes on one input named x, and returns its result.
---@param tensor neap.Tensor
---@param build fun(x: neap.Value, g: neap.Graph): neap.Value
---@return neap.Tensor
function support.through_graph(tensor, build)
    local g <close> = neap.graph()
    g:output("y", build(g:input("x", tensor.type, tensor.shape), g))
    local p <close> = g:compile()
    return p:run({ x = tensor }).y
end

---@param path string
local function remove_tree(path)
    if lfs.symlinkattributes(path, "mode") == "directory" then
        for name in lfs.dir(path) do
            if name ~= "." and name ~= ".." then
                remove_tree(path .. "/" .. name)
            end
        end
    end
    assert(os.remove(path))
end

---A new folder, which goes when its <close> variable does. Calling it gives a path within it.
---@return table|fun(name: string): string
function support.folder()
    local path = os.tmpname()
    assert(os.remove(path))
    assert(lfs.mkdir(path))
    return setmetatable({ path = path }, {
        __call = function(_, name) return path .. "/" .. name end,
        __close = function() remove_tree(path) end,
    })
end

---@param path string
---@return string
function support.read(path)
    local file <close> = assert(io.open(path, "rb"))
    return file:read("a")
end

---@param path string
---@param text string
function support.write(path, text)
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(text))
end

---A u8 picture with edges, gradients and grain, the same in every run.
---@param height integer
---@param width integer
---@return neap.Tensor
function support.picture(height, width)
    local bytes, seed = {}, 1
    for i = 0, height * width * 3 - 1 do
        local y, x, channel = i // (3 * width), i // 3 % width, i % 3
        seed = (seed * 1103515245 + 12345) % 2147483648
        local square = (x // 11 + y // 7 + channel) % 2 * 150
        bytes[i + 1] = string.char(square + (x + 2 * y) % 80 + (seed >> 16) % 26)
    end
    return neap.from_bytes(table.concat(bytes), "u8", { height, width, 3 })
end

---Blurs along the axis that has this size and stride, with sigma 2 and a mirrored border.
---@param values number[]
---@param size integer
---@param stride integer
---@return number[]
local function blur_axis(values, size, stride)
    local weights, total, blurred = {}, 0, {}
    for k = -6, 6 do
        weights[k] = math.exp(-k * k / 8)
        total = total + weights[k]
    end
    local period = math.max(2 * size - 2, 1)
    for i = 1, #values do
        local position, sum = (i - 1) // stride % size, 0
        for k = -6, 6 do
            local source = (position + k) % period
            source = source < size and source or period - source
            sum = sum + weights[k] * values[i + (source - position) * stride]
        end
        blurred[i] = sum / total
    end
    return blurred
end

---How many levels `sharp` is at most from a u8 photo's unsharp mask of amount 1.5, in doubles.
---@param photo neap.Tensor
---@param sharp string
---@return number
function support.unsharp_error(photo, sharp)
    local height, width, channels = table.unpack(photo.shape)
    local bytes, x, worst = photo:bytes(), {}, 0
    assert.equal(#bytes, #sharp)
    for i = 1, #bytes do
        x[i] = bytes:byte(i)
    end
    local soft = blur_axis(blur_axis(x, width, channels), height, width * channels)
    for i = 1, #x do
        local exact = math.min(math.max(x[i] + (x[i] - soft[i]) * 1.5, 0), 255)
        worst = math.max(worst, math.abs(exact - sharp:byte(i)))
    end
    return worst
end

---Runs a script in a folder with these arguments, and returns what it printed.
---@param folder string
---@param path string
---@param ... string
---@return string
function support.run_script(folder, path, ...)
    local printed = {}
    local function print(...)
        for i = 1, select("#", ...) do
            printed[#printed + 1] = tostring((select(i, ...))) .. "\n"
        end
    end
    local globals = setmetatable({ arg = { [0] = path, ... }, print = print }, { __index = _G })
    local script, previous = assert(loadfile(path, "t", globals)), lfs.currentdir()
    assert(lfs.chdir(folder))
    local ok, message = pcall(script, ...)
    assert(lfs.chdir(previous))
    assert(ok, message)
    return table.concat(printed)
end

return support
