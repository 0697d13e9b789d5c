-- Provokes each advisory of a pipeline, and then follows its fix.
local neap = require "neap"
local support = require "support"

local here, with_code = support.here, support.with_code
local RUNS = 40

---@param options neap.ContextOptions?
local function new_graph(options)
    options = options or {}
    options.ignore_environment = true
    return neap.graph({ context = neap.context(options) })
end

local function run_often(p, inputs)
    local outputs = {}
    for _ = 1, RUNS do
        p:run(inputs, outputs)
    end
    return p
end

---Each gives a pipeline that has run, and the line that is to blame.
---@type table<string, fun(fixed: boolean): neap.Pipeline, integer>
local cases = {}

function cases.replanned(fixed)
    local g = new_graph()
    local x, line = g:input("x", "f32", { "N" }), here()
    g:output("y", x * 2)
    local p = g:compile()
    if fixed then
        p:prepare({ x = { { max = RUNS } } })
    end
    for size = 1, RUNS do
        p:run({ x = neap.zeros(size) })
    end
    return p, line
end

function cases.weights_repacked(fixed)
    local g, weights = new_graph(), neap.full({ 96, 96 }, 0.5)
    local w = fixed and g:constant(weights) or g:param("w", weights)
    local y, line = g:input("x", "f32", { 64, 96 }):matmul(w:transpose()), here()
    g:output("y", y)
    return run_often(g:compile(), { x = neap.zeros({ 64, 96 }) }), line
end

function cases.output_allocated(fixed)
    local g = new_graph()
    local line = here() + 1
    g:output("y", g:input("x", "f32", { 4096 }) + 1)
    local p, inputs, outputs = g:compile(), { x = neap.zeros(4096) }, {}
    for _ = 1, RUNS do
        p:run(inputs, fixed and outputs or nil)
    end
    return p, line
end

function cases.fusion_broken(fixed)
    local function twice(x) return x * 2 end
    local op = neap.define_op("doubled", fixed and { build = twice } or { run = twice })
    local g = neap.graph()
    local y, line = op(g:input("x", "f32", { 4096 }) + 1), here()
    g:output("y", y * 3)
    return run_often(g:compile(), { x = neap.zeros(4096) }), line
end

function cases.wide_type(fixed)
    local g = new_graph()
    local gain = g:param("gain", 2, { type = fixed and "f32" or "f64" })
    local y, line = g:input("x", "f32", { 4096 }) * gain:reshape({ 1 }), here()
    g:output("y", (y + 1):cast("f32"))
    return run_often(g:compile(), { x = neap.zeros(4096) }), line
end

function cases.narrow_type(fixed)
    local g = new_graph()
    local x = g:input("x", "u8", { 64 })
    local y, line = (fixed and x:cast("i32") or x) * 3, here()
    g:output("y", y)
    return run_often(g:compile(), { x = neap.zeros(64, "u8") }), line
end

if #neap.info().isas > 1 then
    function cases.slow_path(fixed)
        local g = new_graph({ isa = not fixed and "scalar" or nil })
        local line = here() + 1
        g:output("y", g:input("x", "f32", { 4096 }):exp())
        return run_often(g:compile(), { x = neap.zeros(4096) }), line
    end
end

function cases.thread_count(fixed)
    local g = new_graph({ threads = not fixed and neap.info().usable_cores + 1 or nil })
    local line = here() + 1
    g:output("y", g:input("x", "f32", { 1 << 18 }):exp())
    local p = g:compile()
    p:run({ x = neap.zeros(1 << 18) })
    return p, line
end

function cases.denormals(fixed)
    local g = new_graph({ flush_denormals = fixed })
    local x, line = g:input("x", "f32", { 4096 }), here()
    g:output("y", x * 0.5)
    return run_often(g:compile(), { x = neap.full(4096, 1e-40) }), line
end

function cases.over_budget(fixed)
    local g = new_graph()
    local y, line = g:input("x", "f32", { 4096 }):exp(), here()
    g:output("y", y)
    return run_often(g:compile({ budget_ms = fixed and 1e9 or 1e-9 }), { x = neap.zeros(4096) }), line
end

for code, case in pairs(cases) do
    describe(code, function()
        it("names the file and line, and has every field", function()
            local p, line = case(false)
            local found = with_code(code, p:advisories())
            assert.equal(1, #found)
            local a = found[1]
            assert.same({ debug.getinfo(1, "S").source:sub(2), line }, { a.file, a.line })
            assert.is_true(a.cost_us >= 0 and a.count > 0 and #a.fix > 0)
            assert.truthy(a.severity == "info" or a.severity == "warning")
            assert.equal(a.can_apply, a.apply ~= nil)
            for _, part in ipairs({ code, a.node, a.message, a.fix, (":%d:"):format(line) }) do
                assert.truthy(tostring(a):find(part, 1, true))
            end

            p:silence(code)
            assert.same({}, with_code(code, p:advisories()))
        end)

        it("goes with its fix", function()
            assert.same({}, with_code(code, case(true):advisories()))
        end)
    end)
end
