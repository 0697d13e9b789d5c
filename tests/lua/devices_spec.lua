local neap = require "neap"
local support = require "support"
local fails, holds = support.fails, support.holds

local DEVICE = "opencl:0"
local has_device = pcall(neap.context, { device = DEVICE })

local function device_named(name)
    for _, device in ipairs(neap.devices()) do
        if device.name == name then
            return device
        end
    end
end

local function scaling(options)
    local g = neap.graph()
    local x, total = g:input("x", "f32", { "N" }), g:state("total", 0)
    g:update(total, total + 1)
    g:output("y", x * g:param("gain", 2))
    options.device = DEVICE
    return g:compile(options)
end

describe("the devices", function()
    it("begin with the CPU", function()
        local cpu = neap.devices()[1]
        assert.same({ "cpu", "cpu", "default", 0 }, { cpu.name, cpu.kind, cpu.memory, cpu.index })
    end)

    it("leave the context usable after a wrong name", function()
        local g = neap.graph()
        g:output("y", g:input("x", "f32") + 1)
        fails("unknown device 'tpu:1'; this machine has: cpu", function() g:compile({ device = "tpu:1" }) end)
        fails("unknown device 'opencl:99'", function() neap.context({ device = "opencl:99" }) end)
        local p = g:compile({ fallback = false })
        holds("f32", 2, p:run({ x = neap.tensor(1) }).y)
        assert.same({}, p:partitions())
        assert.equal("cpu", p:stats().device)
    end)
end)

describe("on OpenCL", function()
    if not has_device then
        return pending("there is no OpenCL device")
    end

    it("tensors and state stay, and a param does not recompile", function()
        local p = scaling({ fallback = false })
        local x = neap.tensor({ 1, 2, 3 }):to(DEVICE)
        assert.equal(DEVICE, x.device)
        assert.equal(DEVICE, p:run({ x = x }).y.device)
        local builds = device_named(DEVICE).builds
        p:run({ x = x }, { y = x })
        assert.same({ 0, 1, 0 }, { p:stats().transfers, p:stats().waits, p:stats().allocations })
        p:set("gain", 10)
        p:run({ x = x }, { y = x })
        holds("f32", { 20, 40, 60 }, x)
        holds("f32", { 10, 20 }, p:run({ x = neap.tensor({ 1, 2 }) }).y)
        assert.equal(builds, device_named(DEVICE).builds)
        holds("f32", 4, p:state("total"))
        assert.equal("cpu", x:to("cpu").device)
    end)

    it("pinned memory serves as an input and an output", function()
        local x = neap.tensor({ 1, 2, 3 }):to("opencl-pinned")
        assert.equal("opencl-pinned:0", x.device)
        assert.same({ "cpu", "pinned" }, { device_named(x.device).kind, device_named(x.device).memory })
        scaling({}):run({ x = x }, { y = x })
        holds("f32", { 2, 4, 6 }, x)
        fails("runs nothing", function() neap.context({ device = x.device }) end)
    end)

    it("copies that outweigh the work are advised", function()
        local p = scaling({})
        p:run({ x = neap.zeros({ 1000 }) })
        local advisory = p:advisories()[1]
        assert.equal("device_transfer", advisory.code)
        assert.matches("8000 bytes", advisory.message)
        assert.is_true(advisory.cost_us > 0)
    end)

    it("a job and a profile give what a run does", function()
        local p, x = scaling({}), neap.tensor({ 1, 2, 3 })
        holds("f32", { 2, 4, 6 }, p:start({ x = x }):wait().y)
        local kernels = {}
        for _, step in ipairs(p:profile()) do
            kernels[step.kernel] = step.isa
        end
        assert.same({ upload = DEVICE, map = DEVICE, download = DEVICE, wait = DEVICE }, kernels)
        holds("f32", 1, p:state("total"))
    end)

    it("a callback falls back, or is refused", function()
        neap.define_op("doubled_on_host", { run = function(x) return x * 2 end })
        local g = neap.graph()
        g:output("y", g:input("x", "f32", { 2 }):doubled_on_host() + 1)
        local inputs = { x = neap.tensor({ 1, 2 }) }
        local p = g:compile({ device = DEVICE })
        holds("f32", { 3, 5 }, p:run(inputs).y)
        assert.equal("device_fallback", p:advisories()[1].code)
        local nodes = p:partitions()[1].nodes
        assert.same({ "unsupported", "too_light" }, { nodes[1].code, nodes[2].code })
        local strict = g:compile({ device = DEVICE, fallback = false })
        fails("fallback is off", function() strict:run(inputs) end)
    end)

    it("the memory limit holds for the device", function()
        local context = neap.context({ memory_limit = "4M" })
        fails("out of memory on opencl:0", function() neap.zeros({ 2000000 }):to(DEVICE, context) end)
        holds("f32", { 0 }, neap.zeros({ 1 }):to(DEVICE, context))
    end)
end)
