-- Finds the faces in a photo and draws a box around each.
--
--     neap run examples/faces.lua MODEL.onnx PHOTO [OUTPUT]
--
-- MODEL is a detector from Linzaer's Ultra-Light-Fast-Generic-Face-Detector-1MB, such as RFB-320.
local neap = require "neap"

local CANDIDATES = 200
local LEAST_SCORE = 0.7
local MOST_OVERLAP = 0.3

---Left, top, right and bottom, as fractions of the photo's width and height.
---@alias Box number[]

---From a photo of any size to the model's best candidates, the likeliest first.
---@param model neap.Graph
---@return neap.Pipeline
local function compile_detector(model)
    local _, _, height, width = table.unpack(model:inputs()[1].shape)
    local g = neap.graph()
    local photo = g:input("photo", "u8", { "H", "W", 3 })
    local small = photo:resize_image({ height, width }):cast("f32")
    local batch = ((small - 127) / 128):transpose({ 2, 0, 1 }):unsqueeze(0)

    local found = g:call(model, { batch })
    local scores, best = found.scores:slice("0, :, 1"):top_k(CANDIDATES)
    g:output("scores", scores)
    g:output("boxes", found.boxes:slice("0"):gather(best))
    return g:compile()
end

---@param box Box
---@return number
local function area(box)
    return math.max(box[3] - box[1], 0) * math.max(box[4] - box[2], 0)
end

---The intersection over the union.
---@param a Box
---@param b Box
---@return number
local function overlap(a, b)
    local max, min = math.max, math.min
    local shared = area({ max(a[1], b[1]), max(a[2], b[2]), min(a[3], b[3]), min(a[4], b[4]) })
    return shared / (area(a) + area(b) - shared)
end

---The model reports each face many times. This keeps the best report of each.
---@param boxes Box[]
---@param scores number[] From high to low.
---@return Box[] boxes
---@return number[] scores
local function suppress_overlaps(boxes, scores)
    local kept, kept_scores = {}, {}
    for i, box in ipairs(boxes) do
        local is_new = scores[i] >= LEAST_SCORE
        for _, better in ipairs(kept) do
            is_new = is_new and overlap(box, better) <= MOST_OVERLAP
        end
        if is_new then
            table.insert(kept, box)
            table.insert(kept_scores, scores[i])
        end
    end
    return kept, kept_scores
end

---From a photo and any number of boxes to the photo with their outlines.
---@return neap.Pipeline
local function compile_painter()
    local g = neap.graph()
    local photo = g:input("photo", "u8", { "H", "W", 3 })
    local left, top, right, bottom = g:input("boxes", "f32", { "N", 4 }):channels()
    local height, width = g:dim("H"), g:dim("W")
    local rows, columns = g:coordinates({ "H" }), g:coordinates({ "W" }) -- [H, 1] and [W, 1]

    ---How many boxes, grown by `margin` pixels, cover each pixel. A box is its rows times its
    ---columns, so one matrix product counts them all.
    ---@param margin neap.Operand
    ---@return neap.Value
    local function cover(margin)
        local down = rows:ge(top * height - margin):logical_and(rows:lt(bottom * height + margin))
        local across = columns:ge(left * width - margin)
            :logical_and(columns:lt(right * width + margin))
        return down:cast("f32"):matmul(across:cast("f32"):transpose())
    end

    local thickness = (height:max(width) // 200):max(2)
    local is_outline = cover(thickness):gt(cover(0)):unsqueeze(-1)
    g:output("marked", neap.where(is_outline, { 40, 255, 90 }, photo))
    return g:compile()
end

local model_path, photo_path, output_path = arg[1], arg[2], arg[3] or "faces.png"
if not photo_path then
    error("usage: faces.lua MODEL.onnx PHOTO [OUTPUT]", 0)
end
local photo = neap.read(photo_path):to_channels(3):to_float():from_float("u8")

local detector, painter = compile_detector(neap.load(model_path)), compile_painter()
local found = detector:run({ photo = photo })
local boxes, scores = suppress_overlaps(found.boxes:totable(), found.scores:totable())
for i, box in ipairs(boxes) do
    local place = ("[%.3f, %.3f, %.3f, %.3f]"):format(table.unpack(box))
    print(("Face %d scores %.4f at %s"):format(i, scores[i], place))
end

local marked = painter:run({ photo = photo, boxes = neap.tensor(boxes):reshape({ #boxes, 4 }) })
neap.write(output_path, marked.marked)
print(("Marked %d %s in %s"):format(#boxes, #boxes == 1 and "face" or "faces", output_path))
for _, pipeline in ipairs({ detector, painter }) do
    for _, advisory in ipairs(pipeline:advisories()) do
        print(advisory)
    end
end
