local program = require "program"
local succeeds, fails, npy = program.succeeds, program.fails, program.npy

before_each(function()
    program.enter()
    program.samples()
end)
after_each(program.leave)

describe("a path", function()
    it("may have spaces, accents and capitals, also inside a graph", function()
        program.write("mon été/Échelle 2.YAML", program.read("scale.yaml"))
        program.write("mon été/poids 1", npy({ 1, 2, 3 }))
        program.write("mon été/graphe", [[
graphs: {scale: Échelle 2.YAML}
constants: {w: {file: poids 1}}
inputs: {x: f32}
outputs: {y: scale(x) + w}
]])
        program.write("entrée 1.DAT", npy({ 10, 20, 30 }))
        succeeds("neap run 'mon été/graphe' -i 'entrée 1.DAT' -o 'mon été/résultat 1.NPY'")
        assert.equal(npy({ 21, 42, 63 }), program.read("mon été/résultat 1.NPY"))
        program.write("à faire.LUA", [[
local neap = require "neap"
local y = neap.load("mon été/graphe"):compile():run({ x = neap.read("entrée 1.DAT") }).y
neap.write("ß 1.SafeTensors", { x = y })
print(neap.read("ß 1.SafeTensors").x:get(2))
]])
        assert.equal("63.0\n", succeeds("neap run 'à faire.LUA'").out)
        assert.matches("42, 84, 126", succeeds("neap run scale.yaml -i 'ß 1.SafeTensors'").out)
    end)

    it("of a batch may have brackets in its folders, or begin at home", function()
        program.write("Photos [2020]/a b/é.npy", npy({ 1 }))
        succeeds([[HOME=$PWD neap run scale.yaml -i '~/Photos [2020]/[a-c]*/*.npy' -o '~/out/{stem}.npy']])
        assert.equal(npy({ 2 }), program.read("out/é.npy"))
    end)

    it("of a sound needs no extension, also to be cut into blocks", function()
        program.write("voice", program.wav({ 8192, 16384, -16384, 0 }, 1, 8000))
        program.write("g.yaml", "inputs: {w: {shape: [K]}, x: {shape: [N]}}\noutputs: {y: x * sum(w)}")
        succeeds("neap run g.yaml -i w=x.npy -i x=voice -o y.npy --block 2")
        assert.equal(npy({ 1.5, 3, -3, 0 }), program.read("y.npy"))
    end)

    it("gets a message where its extension has to tell the format", function()
        fails("neap run scale.yaml -i x.npy -o y", 1, "y: the extension names no format")
        succeeds("neap run scale.yaml -i x.npy -o y.safetensors && cp y.safetensors y.bin && cp x.npy x.safetensors")
        fails("neap run scale.yaml -i y.bin", 1, "but a .safetensors file, which needs that extension")
        fails("neap run scale.yaml -i x.safetensors", 1, "but a .npy file")
        fails("neap run x.npy", 1, "x.npy: this is not a graph but a .npy file")
    end)
end)

describe("a decimal comma", function()
    it("in a param gets a message", function()
        fails("neap run scale.yaml -i x.npy -p 0,5", 1, "such as 1.5")
        program.write("tint.yaml", "params: {tint: [1, 1]}\noutputs: [tint]")
        fails("neap run tint.yaml -p '[0,5, 1,5]'", 1, "decimal point")
        assert.matches("0, 5", succeeds("neap run tint.yaml -p [0,5]").out)
    end)

    it("in the locale stays out of JSON", function()
        program.write("local.lua", [[
local neap = require "neap"
print(os.setlocale(""))
local x = neap.zeros({ 20000 })
for i = 0, 19999 do x:set(i, i) end
]])
        local outcome = succeeds("LC_ALL=de_DE.UTF-8 neap run --json local.lua")
        if not outcome.out:find("de_DE") then
            pending("this machine has no German locale")
        end
        assert.is_number(program.decode(outcome.err).advisories[1].cost_us)
        local out = succeeds("LC_ALL=de_DE.UTF-8 neap run scale.yaml -i x.npy -p 0.5 --json").out
        assert.same({ 0.5, 1, 1.5 }, program.decode(out).outputs.y.values)
    end)
end)
