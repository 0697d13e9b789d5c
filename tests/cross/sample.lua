-- Writes the results of a broad sample of graphs, to be compared between machines.
--
--     neap run tests/cross/sample.lua FOLDER
--
-- The inputs come from integer arithmetic and exact scaling, so they are the same everywhere.
local neap = require "neap"

local folder = assert(arg[1], "usage: sample.lua FOLDER")
math.randomseed(1)

local formats = {
    u8 = "I1", i8 = "i1", u16 = "I2", i16 = "i2", u32 = "I4", i32 = "i4", i64 = "i8",
    f16 = "I2", f32 = "f", f64 = "d",
}
local integers = { "u8", "i8", "u16", "i16", "u32", "i32", "i64" }
local floats = { "f16", "f32", "f64" }

---@param text string
---@return fun(): string
local function words(text)
    return text:gmatch("%S+")
end

---@param name string
---@param ... neap.Tensor
local function save(name, ...)
    for i, tensor in ipairs({ ... }) do
        neap.write(("%s/%s %d.npy"):format(folder, name, i), tensor)
    end
end

---Random bits, which as floats reach every magnitude, the denormals and NaN.
---@param type neap.Type
---@param shape integer[]
---@return neap.Tensor
local function bits(type, shape)
    local count, bytes = string.packsize(formats[type]), {}
    for _, size in ipairs(shape) do
        count = count * size
    end
    for i = 1, count do
        bytes[i] = string.char(math.random(0, 255))
    end
    return neap.from_bytes(table.concat(bytes), type, shape)
end

---Values from -1 to 1.
---@param type neap.Type
---@param shape integer[]
---@return neap.Tensor
local function signal(type, shape)
    return (bits("i64", shape):cast("f64") / (1 << 62) / 2):cast(type)
end

---The values at which machines tend to differ.
---@param type neap.Type
---@return neap.Tensor
local function edges(type)
    if type:sub(1, 1) ~= "f" then
        local values = { 0, 1, 2, 7, -1, -2, -7, 63, 64, 65, math.mininteger, math.maxinteger }
        for power in words("3 4 5 7 8 15 16 24 31 32 53") do
            local value = 1 << math.tointeger(power)
            table.move({ value - 1, value, value + 1, -value }, 1, 4, #values + 1, values)
        end
        return neap.tensor(values, "i64"):cast(type)
    end
    local positive = neap.tensor({
        0, 0.5, 1, 1.5, 2, 2.5, 3, 127.5, 128, 255.9, 256, 32768, 65504, 65520, 65536, 88.8, 104, 710,
        1 << 31, 1 << 32, 0x1p63, 0x1p64, 1e30, 1e300, 6e-8, 1e-40, 5e-324, math.huge, 0 / 0,
    }, "f64")
    return neap.concat({ positive, -positive }, 0):cast(type)
end

---@param type neap.Type
---@return neap.Tensor
local function assorted(type)
    return neap.concat({ edges(type), bits(type, { 301 }), (signal("f64", { 301 }) * 9):cast(type) }, 0)
end

---Every pair of edges, and some other pairs.
---@param type neap.Type
---@param names string
local function sample_pairs(type, names)
    local x = neap.concat({ edges(type), (signal("f64", { 11 }) * 99):cast(type) }, 0)
    for name in words(names) do
        save(name .. " " .. type, neap[name](x:unsqueeze(1), x))
    end
end

local function sample_casts()
    for from in words(table.concat(integers, " ") .. " f16 f32 f64") do
        local x = assorted(from)
        for to in words(table.concat(integers, " ") .. " f16 f32 f64 bool") do
            save(("cast %s %s"):format(from, to), x:cast(to), x:cast(to, { saturate = true }),
                x:cast(to, { rounding = "nearest" }))
        end
        save("cast down up " .. from, x:cast("i32", { rounding = "down" }), x:cast("u8", { rounding = "up" }))
    end
end

local function sample_integers()
    for _, type in ipairs(integers) do
        sample_pairs(type, "add sub mul div floor_div trunc_div mod pow min max lt ge bitwise_xor")
        local x = edges(type)
        save("shift " .. type, x:unsqueeze(1):bit_shift(x, "left"), x:unsqueeze(1):bit_shift(x, "right"))
        save("unary " .. type, -x, x:abs(), x:sign(), x:sum(), x:mean(), x:arg_max(), x:cum_sum(0))
    end
end

local function sample_floats()
    local unary = [[
        abs sign reciprocal floor ceil round trunc fract sqrt rsqrt exp exp2 expm1 log log2 log10 log1p erf
        sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sigmoid relu leaky_relu elu selu celu
        gelu hard_sigmoid hard_swish swish softplus softsign mish srgb_to_linear linear_to_srgb]]
    for _, type in ipairs(floats) do
        sample_pairs(type, "add sub mul div floor_div mod pow atan2 min max lt ge eq ne")
        local x = assorted(type)
        for name in words(unary) do
            save(name .. " " .. type, neap[name](x))
        end
        save("order " .. type, x:reduce_max(), x:arg_min(), x:clip(-1, 1), x:top_k(40))
    end
end

---@param type neap.Type
local function sample_sums(type)
    local x = signal(type, { 5, 67, 131 })
    for name in words("sum mean reduce_max reduce_l2 reduce_log_sum_exp") do
        save(name .. " " .. type, neap[name](x), neap[name](x, { axes = 1 }), neap[name](x, { axes = 2 }))
    end
    save("rows " .. type, x:softmax(), x:log_softmax(), x:layer_normalization(signal(type, { 131 })),
        x:cum_sum(1))
end

---@param type neap.Type
local function sample_layers(type)
    local function some(...)
        return signal(type, { ... })
    end
    save("matmul " .. type, some(37, 301):matmul(some(301, 43)), some(2, 1, 70):matmul(some(70, 9)))
    local x = some(1, 16, 13, 15)
    save("conv " .. type, x:conv(some(17, 16, 3, 3), some(17), { pads = { 1, 1, 1, 1 } }),
        x:conv(some(16, 1, 3, 3), { group = 16, strides = { 2, 2 } }), x:conv(some(5, 16, 1, 1)),
        x:conv_transpose(some(16, 3, 2, 3), { strides = { 2, 2 } }))
    save("pool " .. type, x:average_pool({ kernel_shape = { 3, 2 } }), x:global_average_pool(),
        (x:max_pool({ kernel_shape = { 2, 2 } })))
    save("gru " .. type, some(6, 2, 9):gru(some(1, 21, 9), some(1, 21, 7)))
    save("lstm " .. type, some(6, 2, 9):lstm(some(1, 28, 9), some(1, 28, 7)))
    for mode in words("nearest linear cubic") do
        save(("resize %s %s"):format(mode, type), x:resize({ sizes = { 1, 16, 29, 7 }, mode = mode }))
    end
    save("grid_sample " .. type, x:grid_sample(some(1, 9, 9, 2) * 1.2))
    for _, length in ipairs({ 256, 60, 37 }) do
        save(("dft %d %s"):format(length, type), some(2, length, 1):dft(), some(2, length, 2):dft({ inverse = true }))
    end
end

local function sample_images()
    local image = bits("u8", { 37, 53, 3 })
    for border in words("reflect edge wrap constant") do
        save("blur " .. border, image:gaussian_blur(1.7, { border = border }))
    end
    save("filters", image:box_blur(2), image:filter2d(signal("f32", { 3, 5 })), image:erode(1),
        image:luminance():sobel())
    save("resize_image", image:resize_image({ 11, 17 }), image:to_float():resize_image({ 80, 61 }))
    save("noise", (signal("f32", { 99, 2 }) * 9):noise({ octaves = 3 }), bits("i32", { 99 }):hash())
    save("quantized", bits("u8", { 9, 70 }):matmul_integer(bits("i8", { 70, 19 })),
        signal("f32", { 500 }):dynamic_quantize_linear())
end

---Fusion may contract a product and a sum, which must then happen on every machine.
---@param fusion "max"|"on"|"off"
local function sample_fused(fusion)
    local g = neap.graph()
    local x = g:input("image", "u8", { "H", "W", 3 }):to_float()
    local sharp = x + (x - x:gaussian_blur(2)) * g:param("amount", 1.3)
    local mixed = (sharp * 0.3 + x * x - 0.1):tanh()
    g:output("sharp", sharp:from_float("u16"))
    g:output("mixed", mixed - mixed:mean({ axes = { 0, 1 } }))
    g:output("half", (mixed:cast("f16") * 3.1 + 0.7):sum({ axes = 2 }))
    local out = g:compile({ fusion = fusion }):run({ image = bits("u8", { 45, 71, 3 }) })
    save("fusion " .. fusion, out.sharp, out.mixed, out.half)
end

sample_casts()
sample_integers()
sample_floats()
for _, type in ipairs(floats) do
    sample_sums(type)
    sample_layers(type)
end
sample_images()
for fusion in words("max on off") do
    sample_fused(fusion)
end
