-- Runs each graph that is named once, on zeros.
local neap = require "neap"

for _, path in ipairs(arg) do
    local g, inputs = neap.load(path), {}
    for _, input in ipairs(g:inputs()) do
        local shape, types = input.shape or { 8, 8, 3 }, input.type or "f32"
        for axis, size in ipairs(shape) do
            shape[axis] = math.type(size) == "integer" and size >= 0 and size or 3
        end
        inputs[input.name] = neap.zeros(shape, type(types) == "table" and types[1] or types)
    end
    g:compile():run(inputs)
end
