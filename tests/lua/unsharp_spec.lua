-- The unsharp mask of the manual, from Lua and from YAML, against a plain loop in doubles.
local neap = require "neap"
local support = require "support"

local SCRIPT = [[
local neap = require "neap"

local g = neap.graph()
local image = g:input("image", "u8", { "H", "W", 3 })
local amount = g:param("amount", 1.5)
local x = image:cast("f32")
local soft = neap.gaussian_blur(x, { sigma = 2 })
g:output("sharp", (x + (x - soft) * amount):cast("u8", { rounding = "nearest" }))

local p = g:compile()
local out = p:run({ image = neap.read("photo.png") })
neap.write("sharp.png", out.sharp)
for _, a in ipairs(p:advisories()) do print(a) end
]]

local YAML = [[
neap: 1                     # format version; 1 when absent
inputs:
  image: {type: u8, shape: [H, W, 3]}
params:
  amount: 1.5               # or {default, type, min, max, description}
nodes:                      # in any order
  x: cast(image, f32)       # a node is an expression...
  soft:                     # ...or a mapping
    op: gaussian_blur
    inputs: [x]
    sigma: 2
  sharp: cast(x + (x - soft) * amount, u8, rounding=nearest)
outputs: [sharp]            # or {NAME: NODE}
]]

---Runs the script in a folder that holds the photo, and returns the pixels that it wrote.
local function run_script(photo)
    local folder <close> = support.folder()
    neap.write(folder("photo.png"), photo)
    support.write(folder("script.lua"), SCRIPT)
    support.run_script(folder.path, folder("script.lua"))
    return neap.read(folder("sharp.png")):bytes()
end

local function run_yaml(photo, options)
    local context <close> = neap.context(options)
    local p <close> = neap.parse(YAML):compile({ context = context })
    local sharp = p:run({ image = photo }).sharp
    assert.equal(context:info().isa, p:stats().isa)
    return sharp:bytes()
end

local function is_same(expected, got, label)
    assert(expected == got, "different bytes: " .. label)
end

local function check_photo(photo)
    local sharp = run_script(photo)
    assert.is_true(support.unsharp_error(photo, sharp) <= 1)
    is_same(sharp, run_yaml(photo), "YAML")
    for _, isa in ipairs(neap.info().isas) do
        for _, threads in ipairs({ 1, 2, 5 }) do
            local label = ("%s on %d threads"):format(isa, threads)
            is_same(sharp, run_yaml(photo, { isa = isa, threads = threads }), label)
        end
        is_same(sharp, run_yaml(photo, { isa = isa, jit = false }), isa .. " without the JIT")
    end
end

describe("the unsharp mask", function()
    it("is right, and the same everywhere, on a generated picture", function()
        check_photo(support.picture(203, 331))
    end)

    it("is so on a picture smaller than its blur", function()
        check_photo(support.picture(3, 5))
    end)

    local coffee = support.data("media/coffee.png")
    local test = coffee and it or pending
    test("is so on a photo", function()
        check_photo(neap.read(coffee))
    end)
end)
