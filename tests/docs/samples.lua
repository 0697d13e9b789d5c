-- Writes the files that the manual's examples take for granted. Its argument is the repository.
package.path = arg[1] .. "/tests/lua/?.lua;" .. package.path
local neap = require "neap"
local onnx = require "onnx"

local photo = neap.random_uniform({ 48, 64, 3 }):from_float("u8")
for path in ("photo.png photo.jpg logo.png in/a.png masks/a.png photos/a.jpg"):gmatch("%S+") do
    neap.write(path, photo)
end

local sound = neap.random_uniform({ 2000, 2 }, -0.5, 0.5)
neap.write("voice.wav", sound, { rate = 48000 })
neap.write("concert.flac", sound, { rate = 48000 })

neap.write("obs.npy", neap.random_normal({ 4, 64 }))
local model <close> = assert(io.open("model.onnx", "wb"))
assert(model:write(onnx.model({
    inputs = { onnx.input("obs", { "N", 64 }) },
    tensors = { onnx.tensor("weights", "f32", { 64, 8 }, neap.random_normal({ 64, 8 }):bytes()) },
    nodes = { onnx.node("MatMul", { "obs", "weights" }, "output") },
    outputs = { "output" },
})))
