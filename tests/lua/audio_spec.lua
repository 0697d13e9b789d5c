local neap = require "neap"
local support = require "support"

local signal = neap.random_uniform({ 300, 2 }, -1, 1)

---Halves each frame of 8, adds the last one, and scales that by a param.
---@return neap.Graph
local function frame_graph()
    local g = neap.graph()
    local frame = g:input("frame", "f32", { 8, 2 })
    local last = g:state("last", neap.zeros({ 8, 2 }))
    g:update(last, frame)
    g:output("y", (frame / 2 + last) * g:param("level", 1))
    return g
end

---@param gain number
---@return neap.Graph
local function chain(gain)
    local g = neap.graph()
    local x = g:input("x", "f32", { "N", 2 })
    local early, late = g:random_uniform({ "N", 2 }), g:random_uniform({ "N", 1 })
    local framed = x:biquad(900):blocks({ graph = frame_graph(), size = 8, hop = 4, level = g:param("level", 3) })
    g:output("y", (late * framed:delay({ frames = 20, feedback = 0.5 }) + early) * gain)
    return g
end

describe("audio", function()
    it("keeps no long delay line after a call on tensors", function()
        local before = neap.info().memory_used
        signal:delay({ frames = 1 << 20 })
        assert.is_true(neap.info().memory_used < before + (1 << 20))
    end)

    it("starts each call on tensors from silence", function()
        local inner = frame_graph()
        for _ = 1, 2 do
            assert.same({ 1, 3 }, neap.tensor({ 1, 2 }):fir({ 1, 1 }):totable())
            assert.equal(signal:get(0, 1), signal:blocks(inner, 8, { level = 2 }):get(7, 1))
        end
    end)

    it("keeps the graph as it was when blocks took it", function()
        local inner, g = frame_graph(), neap.graph()
        g:output("y", g:input("x", "f32"):blocks(inner, 8))
        inner:output("more", inner:input("other", "f32"):blocks(g, 8))
        inner:close()
        assert.equal(signal:get(0, 0) / 2, g:compile():run({ x = signal }).y:get(7, 0))
        assert.error_matches(function()
            g:input("z", "f32"):blocks(g, 8)
        end, "cannot run itself")
    end)

    it("saves a graph that gives the same sound", function()
        local folder <close> = support.folder()
        chain(1):save(folder("chain.yaml"))
        local loaded = neap.load(folder("chain.yaml")):compile():run({ x = signal }).y
        assert.is_true(chain(1):compile():run({ x = signal }).y:bytes() == loaded:bytes())
    end)

    it("keeps its tails through a reload", function()
        local p, q = chain(1):compile(), chain(2):compile()
        p:run({ x = signal })
        q:run({ x = signal })
        p:reload(chain(2))
        assert.is_true(p:run({ x = signal }).y:bytes() == q:run({ x = signal }).y:bytes())
    end)

    it("gives the same in time slices, and nothing from a cancelled job", function()
        local long = neap.random_normal({ 20000, 2 })
        local p = chain(1):compile()
        local job = p:begin({ x = long })
        job:step(0.01)
        job:cancel()
        job = p:begin({ x = long })
        while not job:step(0.01) do
            assert.is_false(job:done())
        end
        assert.is_true(job:wait().y:bytes() == chain(1):compile():run({ x = long }).y:bytes())
    end)

    it("calls an own operation once per frame", function()
        local calls = 0
        neap.define_op("count_frames", {
            run = function(x)
                calls = calls + 1
                return x
            end,
        })
        local inner, g = neap.graph(), neap.graph()
        inner:output("y", neap.count_frames(inner:input("x", "f32")))
        g:output("y", g:input("x", "f32"):blocks(inner, 100))
        assert.equal(signal:get(200, 0), g:compile():start({ x = signal }):wait().y:get(299, 0))
        assert.equal(3, calls)
    end)

    it("writes a file with the facts of the one that it read", function()
        local folder <close> = support.folder()
        neap.write(folder("a.wav"), signal, { rate = 22050, encoding = "i16" })
        local sound, facts = neap.read(folder("a.wav"))
        neap.write(folder("b.flac"), sound, facts)
        local again, more = neap.read(folder("b.flac"))
        assert.equal(22050, more.rate)
        assert.is_true(sound:bytes() == again:bytes())
    end)
end)
