-- The game runs this again whenever it or a file that it loads changes. `kept` outlasts that.
---@type neap, table<string, neap.Pipeline>
local neap, kept = ...

local DT, MOST_FLIES = 1 / 60, 32
local SENSES, NEURONS, BATCH, LESSONS, RATE = 6, 32, 64, 1500, 0.03

---How a fly should accelerate: around the lure, and away from the others.
---@param senses neap.Value The way to the lure, its velocity, and the push of its neighbours.
---@return neap.Value
local function teacher(senses)
    local way, velocity, push = senses:split({ 2, 2, 2 }, { axis = 1 })
    local x, y = way:channels()
    local wanted = neap.stack({ y * 1.3, x * -0.42 }) + way * 0.68
    return wanted - velocity + push
end

---@param senses neap.Value
---@param weights table<string, neap.Operand>
---@return neap.Value action
---@return neap.Value hidden
local function policy(senses, weights)
    local hidden = (senses:matmul(weights.first) + weights.bias):tanh()
    return hidden:matmul(weights.second), hidden
end

---Trains the network to copy the teacher. Its weights are state, and each run is a step downhill.
---@return table<string, neap.Tensor> weights
local function train()
    local g <close> = neap.graph()
    local function random(shape, seed)
        return g:coordinates(shape):hash(seed, { axis = -1 }) * 2 - 1
    end
    local lesson = g:state("lesson", 0)
    g:update(lesson, lesson + 1)

    local weights = {}
    local shapes = { first = { SENSES, NEURONS }, bias = { NEURONS }, second = { NEURONS, 2 } }
    for name, shape in pairs(shapes) do
        local initial = neap.coordinates(shape):hash(#name, { axis = -1 }) * 0.6 - 0.3
        weights[name] = g:state(name, initial)
    end
    local senses = random({ BATCH, SENSES }, lesson) * { 2, 1.2, 1.2, 1.2, 1, 1 }
    local action, hidden = policy(senses, weights)
    local miss = (action - teacher(senses)) * (RATE / BATCH)
    local blame = miss:matmul(weights.second:transpose()) * (1 - hidden * hidden)
    g:update(weights.first, weights.first - senses:transpose():matmul(blame))
    g:update(weights.bias, weights.bias - blame:sum(0))
    g:update(weights.second, weights.second - hidden:transpose():matmul(miss))

    local trainer <close>, nothing = g:compile(), {}
    for _ = 1, LESSONS do
        trainer:run(nothing, nothing)
    end
    for name in pairs(weights) do
        weights[name] = trainer:state(name)
    end
    return weights
end

---@return neap.Graph
local function steering()
    local g = neap.graph()
    local position = g:input("position", "f32", { "FLIES", 2 })
    local velocity = g:input("velocity", "f32", { "FLIES", 2 })
    local lure = g:input("lure", "f32", { 2 })
    local apart = position:unsqueeze(1) - position:unsqueeze(0)
    local push = (apart * 0.07 / (apart:dot(apart, -1, true) + 0.02)):sum(1):tanh()
    local action = policy(neap.concat({ lure - position, velocity, push }, 1), train())
    local faster = velocity + action * (2 * DT)
    g:output("velocity", faster)
    g:output("position", position + faster * DT)
    g:silence("copied_operand") -- as in sparks.yaml
    return g
end

-- Every graph is built before the first is put to use, so a bad edit stops here.
local graphs = {
    flies = steering(), sparks = neap.load("sparks.yaml"), glow = neap.load("glow.yaml"),
}

-- Any number of flies then runs without planning.
local FLIES, SPARKS = { min = 1, max = MOST_FLIES }, 100000
local shapes = {
    flies = { position = { FLIES, 2 }, velocity = { FLIES, 2 } },
    sparks = {
        position = { SPARKS, 2 }, velocity = { SPARKS, 2 }, colour = { SPARKS, 3 },
        life = { SPARKS, 1 }, fly_position = { FLIES, 2 }, fly_velocity = { FLIES, 2 },
        fly_colour = { FLIES, 3 },
    },
    glow = { light = { 540, 960, 3 } },
}
for name, graph in pairs(graphs) do
    if kept[name] then
        kept[name]:reload(graph)
    else
        kept[name] = graph:compile({ replan = false })
        kept[name]:prepare(shapes[name])
    end
end

local hooks = {}

---Moves everything where it lies, in the game's arrays of structs.
---@param world table<string, neap.Tensor>
function hooks.update(world)
    local position, velocity = world.fly_position, world.fly_velocity
    kept.flies:run({ position = position, velocity = velocity, lure = world.lure },
        { position = position, velocity = velocity })
    world.lure = nil
    kept.sparks:run(world, {
        position = world.position, velocity = world.velocity, colour = world.colour,
        life = world.life,
    })
end

---@param frame table<string, neap.Tensor>
function hooks.present(frame)
    kept.glow:run({ light = frame.light }, { screen = frame.screen })
end

return hooks
