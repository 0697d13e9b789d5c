-- Files that a released Neap wrote must keep opening, so never write tests/samples anew. The snapshot
-- followed blocks 1 to 3, and the results are those of block 4. tests/c/base/tuning.c opens the rest.
local neap = require "neap"
local support = require "support"

local stem = support.source_dir .. "/tests/samples/version-1"

---@param number integer
---@return table<string, neap.Tensor>
local function block(number)
    local frames = {}
    for i = 1, 4 do
        frames[i] = { (number * 4 + i) % 5 / 4 - 0.5, (number * 3 + i * i) % 7 / 8 }
    end
    return { x = neap.tensor(frames) }
end

---Last bits may change between releases, but those of random values may not.
---@param outputs table<string, neap.Tensor>
local function assert_recorded(outputs)
    local recorded = neap.read(stem .. "-results.safetensors")
    for _, name in ipairs({ "mixed", "filtered", "echo", "low", "level", "dither", "runs" }) do
        local expected, actual = recorded[name], outputs[name]
        assert.same({ expected.type, expected.shape }, { actual.type, actual.shape })
        local gap = (actual:cast("f64") - expected:cast("f64")):abs():reduce_max():item()
        assert(gap <= (name == "dither" and 0 or 1e-5), ("%s is off by %g"):format(name, gap))
    end
end

describe("the stored samples of version 1", function()
    it("load as a graph with its weights, ports and param", function()
        local g <close> = neap.load(stem .. ".yaml")
        assert.equal(2, #g:files())
        assert.same({ 1, 1, 3, 7 }, { #g:inputs(), #g:params(), #g:states(), #g:outputs() })
        local p <close> = g:compile()
        support.fails("gain", function() p:set("gain", 5) end)
        for number = 1, 3 do
            p:run(block(number))
        end
        assert_recorded(p:run(block(4)))
    end)

    it("restore every state from the snapshot", function()
        local p <close> = neap.load(stem .. ".yaml"):compile()
        assert.has_error(function() assert_recorded(p:run(block(4))) end)
        p:restore(support.read(stem .. ".snapshot"))
        support.holds("i64", 3, p:state("count"))
        support.holds("f32", block(3).x:totable(), p:state("last"))
        assert_recorded(p:run(block(4)))
    end)
end)
