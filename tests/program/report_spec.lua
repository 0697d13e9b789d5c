local json = require "dkjson"
local program = require "program"
local succeeds, fails = program.succeeds, program.fails

local REPORT = "neap report --seconds 0.001 "

---@param name string
---@return table data what the page's script is given
---@return string rest the page without it
local function read_page(name)
    local before, data, after = program.read(name):match('^(.-id="data">)(.-)(</script>.*)$')
    assert(not data:find("<"), "the data could end its element")
    return program.decode(data), before .. after
end

---@param url string
---@param name string receives the file that the URL holds
local function save_url(url, name)
    program.write("url.txt", url:match("^data:[%a/]+;base64,(.*)"))
    succeeds("base64 -d url.txt > " .. name)
end

before_each(function()
    program.enter()
    program.samples()
    program.write("centre.yaml", [[
inputs:
  x: {type: f32, shape: [300, 200]}
nodes:
  raised: exp(x)
  product: matmul(raised, transpose(raised))
  y: product - mean(product)
outputs: [y]
]])
end)
after_each(program.leave)

describe("neap report", function()
    it("prints the steps as text or JSON", function()
        local found = program.json(REPORT .. "centre.yaml")
        local total, operations = 0, 0
        for _, step in ipairs(found.steps) do
            total, operations = total + step.time_us, math.max(operations, step.operations)
            assert.is_true(step.share >= 0 and step.share <= 1 and step.bytes > 0)
        end
        assert.near(found.time_us, total, 0.01)
        assert.near(2 * 300 * 300 * 200, operations, 1e6)
        assert.equal("raised", found.nodes[found.steps[1].main_node + 1].name)
        assert.same({ {}, { 0 } }, { found.steps[1].reads, found.steps[2].reads })
        assert.is_true(#found.steps[1].unfused > 0 and #found.spans >= #found.steps and #found.buffers > 0)
        assert.same({ { name = "x", type = "f32", shape = { 300, 200 }, made_up = true } }, found.inputs)
        local text = succeeds(REPORT .. "scale.yaml").out
        assert.matches("\n +0 .* map .* y %(line 6%)\n.* in 1 step,.* for x, with 64 for every open size", text)
    end)

    it("writes a page, a trace and a drawing of the same steps", function()
        assert.equal("", succeeds(REPORT .. "centre.yaml --html r.html --trace r.json --dot r.dot").out)
        local data, rest = read_page("r.html")
        assert.is_nil(rest:gsub("http://www.w3.org/", ""):match("https?:"))
        assert.is_nil(rest:match("{{"))
        assert.same({ 4, "  raised: exp(x)" }, data.sources[1].lines[4])

        local traced, read = {}, {}
        for _, event in ipairs(program.decode(program.read("r.json")).traceEvents) do
            if event.ph == "X" then
                assert.is_true(event.ts >= 0 and event.dur >= 0)
                traced[event.args.step + 1] = event.name
            end
        end
        for _, link in ipairs(data.links) do
            read[link[1]] = true
            assert.matches(link[1] .. " -> " .. link[2], program.read("r.dot"), 1, true)
        end
        for i, step in ipairs(data.steps) do
            assert.equal(step.name, traced[i])
            assert.is_true(read["s" .. i - 1])
        end
    end)

    it("shows a large image scaled down", function()
        program.write("make.lua", [[
            local neap = require "neap"
            neap.write("in.png", neap.full({ 20, 1024, 3 }, 10, "u8"))]])
        succeeds("neap run make.lua && " .. REPORT .. "invert.yaml -i in.png --html r.html")
        save_url(read_page("r.html").previews[1].url, "small.png")
        local again = program.json("neap run invert.yaml -i small.png").outputs.negative
        assert.same({ { 10, 512, 3 }, { 10, 10, 10 } }, { again.shape, again.values[10][512] })
    end)

    it("shows and plays the sound of the first run", function()
        local samples = {}
        for i = 1, 1200 do
            samples[i] = i == 3 and 8192 or 0
        end
        program.write("in.wav", program.wav(samples, 1, 8000))
        program.write("echo.yaml", [[
inputs: {x: {type: f32, shape: [N]}}
state: {runs: {type: f32, shape: [], init: 1, next: more}}
nodes: {more: runs + 1, y: x * more}
outputs: [y]
]])
        succeeds(REPORT .. "echo.yaml -i in.wav --html r.html")
        local preview = read_page("r.html").previews[1]
        assert.same({ 8000, 0, 0, 0, 0.5 }, { preview.rate, table.unpack(preview.waves[1], 1, 4) })
        save_url(preview.url, "heard.flac")
        assert.near(1, program.json("neap run scale.yaml -i heard.flac").outputs.y.values[3], 1e-3)
    end)

    it("keeps users' text as text", function()
        local names = { "<script>", "</script><!--", [["double" 'single']], [[back\slash\N\]], "two\nlines", "&lt;" }
        local lines = { "inputs: {x: {type: f32, shape: [8]}}", "nodes:" }
        for i, name in ipairs(names) do
            lines[#lines + 1] = ("  %s: {op: cum_sum, inputs: [x * %d], axis: 0}"):format(json.encode(name), i + 1)
        end
        lines[#lines + 1] = "outputs: " .. json.encode(names)
        program.write('odd/"<b>\\\n\xff.yaml', table.concat(lines, "\n"))
        succeeds(REPORT .. "odd/*.yaml --html r.html --trace r.json --dot r.dot")
        local file = 'odd/"<b>\\\n\u{fffd}.yaml'

        local data = read_page("r.html")
        local events = program.decode(program.read("r.json")).traceEvents
        assert.same({ file, file, lines[4] }, { data.file, events[1].args.name, data.sources[1].lines[4][2] })
        local traced = {}
        for _, event in ipairs(events) do
            traced[event.name] = true
        end
        for i, name in ipairs(names) do
            assert.same({ name, true }, { data.outputs[i].name, traced[name] })
        end

        assert.is_truthy(utf8.len(program.read("r.dot")))
        if program.shell("command -v dot").status ~= 0 then
            pending("Graphviz is not installed")
        end
        local drawn = succeeds("dot -Tsvg r.dot")
        assert.equal("", drawn.err)
        assert.is_nil(drawn.out:find("<script"))
        local entities = { lt = "<", gt = ">", quot = '"', amp = "&", ["#39"] = "'", ["#45"] = "-" }
        local shown = drawn.out:gsub("&([%w#]+);", entities)
        for _, name in ipairs({ file, table.unpack(names) }) do
            assert.matches(name:gsub("\n", "\u{240a}"), shown, 1, true)
        end
    end)

    it("leaves its files as they were when it fails", function()
        program.write("r.html", "old")
        fails(REPORT .. "scale.yaml --html r.html --dot no/r.dot", 1, "cannot write into the folder 'no'")
        fails(REPORT .. "scale.yaml --html r.html --dot ./r.html", 1, "two forms")
        fails(REPORT .. "scale.yaml --html r.html --trace scale.yaml", 1, "a file that it reads")
        fails(REPORT .. "scale.yaml --html r.html -i missing.npy", 1, "missing.npy")
        fails(REPORT .. "scale.yaml --html r.html --trace /dev/full", 1, "/dev/full")
        fails("neap run scale.yaml --html r.html", 2, "run does not take --html")
        assert.equal("old", program.read("r.html"))
    end)

    it("asks for an input that it cannot make up", function()
        program.write("g.yaml", "inputs: {x: {type: f32, shape: [N]}}\nnodes:\n  y: reshape(x, [5, -1])\noutputs: [y]")
        fails(REPORT .. "g.yaml", 1, "input 'x' is missing")
    end)
end)
