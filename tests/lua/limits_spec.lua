local neap = require "neap"
local past_limits = require "past_limits"
local support = require "support"

local fails = support.fails

describe("limits", function()
    local small = { nodes = 2000, yaml_bytes = 20000, yaml_nesting = 9, yaml_values = 3000, expression_nesting = 12,
        graph_nesting = 5, image_pixels = 5000 }

    for _, past in ipairs(past_limits.cases) do
        it("refuse " .. past.name, function()
            local folder <close> = support.folder()
            local n, path = (small[past.limit] or 0) + 1, folder("in." .. (past.file or ""))
            if past.contents then
                support.write(path, (past.contents(n)))
            end
            local limits = past.limit and { [past.limit] = n - 1 }
            local context <close> = neap.context { threads = 1, memory_limit = "64M", limits = limits }
            local ok, message = pcall(past_limits.try, past, context, n, path)
            assert.is_false(ok)
            assert.matches(past.words or past.limit, message, 1, true)
            if past.limit then
                local defaults <close> = neap.context { threads = 1 }
                ok, message = pcall(past_limits.try, past, defaults, n, path)
                assert(ok or past.limit == "image_pixels" and not message:find("limit "), message)
            end
        end)
    end

    it("leave a graph as it was", function()
        local context <close> = neap.context { limits = { nodes = 12 } }
        local g, inner = neap.graph { context = context }, neap.graph()
        inner:output("y", -(-(-(-inner:input("x", "f32", { 2 })))))
        local x = g:input("x", "f32", { "N" })
        fails("size", function() x:blocks({ graph = inner, size = -2 }) end)
        x = x:blocks({ graph = inner, size = 2 })
        fails("(the limit nodes)", function() x:blocks({ graph = inner, size = 2 }) end)
        g:output("y", -(-(-(-x))))
        fails("(the limit nodes)", function() return -x end)
    end)

    it("count the values of a large file before it is parsed", function()
        local context <close> = neap.context { limits = { yaml_values = 400000 } }
        local mistake = "x-a: *nothing\nx-b: ["
        fails("yaml_values", function() neap.parse(mistake .. ("1, "):rep(400000) .. "]", { context = context }) end)
        fails("no anchor", function() neap.parse(mistake .. ("1, "):rep(399000) .. "]", { context = context }) end)
    end)

    it("count its names too", function()
        local context <close> = neap.context { limits = { nodes = 200000 } }
        local mistake = "x-a: *nothing\nnodes:\n"
        fails(":200003:5: the graph has more than 200000 nodes", function()
            neap.parse(mistake .. ("  é: 1\r\n"):rep(200001), { context = context })
        end)
        fails("no anchor", function() neap.parse(mistake .. ("  n: 1\n"):rep(200000), { context = context }) end)
    end)

    it("say why a state cannot have an open size", function()
        for _, size in ipairs { "~", "null", "-1", "'?'" } do
            fails("a state cannot take any size", function()
                neap.parse("state: {s: {shape: [" .. size .. "], next: s}}")
            end)
        end
    end)
end)

describe("a graph with many", function()
    local COUNT = 100

    it("ports finds each by its name", function()
        local g, inputs, params = neap.graph(), {}, {}
        for i = 1, COUNT do
            g:output("y" .. i, g:input("x" .. i, "f32", {}) * g:param("p" .. i, 0))
            inputs["x" .. i], params["p" .. i] = neap.tensor(i), -i
        end
        local p = g:compile()
        p:set(params)
        p:reload(g)
        local outputs = p:run(inputs, p:run(inputs))
        for i = 1, COUNT do
            assert.equal(-i * i, outputs["y" .. i]:item())
        end
        fails("no param named 'p10O'; did you mean", function() p:set("p10O", 1) end)
        outputs.y7 = outputs.y93
        fails("overlaps the output 'y7'", function() p:run(inputs, outputs) end)
    end)

    it("calls under one name numbers their states", function()
        local g, counter = neap.graph(), neap.parse("state: {n: {next: n + 1}}")
        for _ = 1, COUNT do
            g:call(counter, {})
        end
        for i, state in ipairs(g:states()) do
            assert.equal(("counter%s/n"):format(i > 1 and i or ""), state.name)
        end
        assert.equal(COUNT, #g:states())
    end)
end)
