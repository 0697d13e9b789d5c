local neap = require "neap"
local fails = require("support").fails

describe("a context's cache and tuning", function()
    it("shares packed weights between pipelines, and lets go of those unused", function()
        local context = neap.context({ threads = 1, limits = { packed_bytes = "1M" } })
        local g = neap.graph({ context = context })
        g:output("y", g:input("x", "f32", { 16, 64 }):matmul(neap.full({ 64, 64 }, 1)))
        for _ = 1, 2 do
            local p <close> = g:compile()
            p:prepare()
        end
        local stats = context:cache_stats()
        assert.same({ 1, 1, 1, 0, 1 << 20 },
            { stats.misses, stats.hits, stats.entries, stats.bytes_in_use, stats.limit })
        assert.is_true(stats.bytes >= 64 * 64 * 4)
        neap.clear_cache()
        assert.equal(1, neap.cache_stats(context).entries)
        context:clear_cache()
        assert.equal(0, context:cache_stats().bytes)
    end)

    it("takes block sizes", function()
        local info = neap.context({ tuning = { depth_bytes = "8K", thread_cycles = 7 }, tuning_file = false }):info()
        assert.same({ 8192, 7 }, { info.tuning.depth_bytes, info.tuning.thread_cycles })
        assert.is_nil(info.tuning_file)
        fails("did you mean 'block_bytes'", function() neap.context({ tuning = { block_byte = 1 } }) end)
    end)
end)
