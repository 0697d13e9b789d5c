-- The JSON Schema of the YAML format. It errs towards accepting: expressions stay unread, and so do
-- keys and words with capitals, since the loader ignores their case and a schema cannot.
local json = require "reference.json"
local neap = require "neap"

local TYPES = { "bool", "u8", "i8", "u16", "i16", "u32", "i32", "i64", "f16", "f32", "f64" }
local NUMPY_TYPES = "bool_|u?int(8|16|32)|int64|ubyte|float(16|32|64)|half|single|double"
local SCALAR = { "string", "number", "boolean", "null" }

---@param name string
---@param description? string
---@return table
local function ref(name, description)
    return { ["$ref"] = "#/definitions/" .. name, description = description }
end

---@param description string
---@return table
local function scalar(description)
    return { type = SCALAR, description = description }
end

---@param words string[]
---@param synonyms? string A pattern of words that are accepted, but not suggested.
---@return table
local function one_of(words, synonyms)
    local pattern = synonyms and "[A-Z]|^(" .. synonyms .. ")$" or "[A-Z]"
    return { anyOf = { { enum = words }, { type = { "string", "null" }, pattern = pattern } } }
end

---Choosing by the kind of value gives plainer messages than `anyOf` does.
---@param kind string
---@param schema table
---@param otherwise table
---@return table
local function by_kind(kind, schema, otherwise)
    return { ["if"] = { type = kind }, ["then"] = schema, ["else"] = otherwise }
end

---@param item table
---@return table
local function one_or_list(item)
    return by_kind("array", { items = item }, item)
end

---A mapping with these keys and no others.
---@param properties table
---@param rule? table About the keys that it needs.
---@return table
local function fields(properties, rule)
    return {
        type = "object",
        properties = properties,
        patternProperties = { ["[A-Z]|^x-|^<<$"] = true },
        additionalProperties = false,
        ["if"] = rule and ref("plain_keys"),
        ["then"] = rule,
    }
end

---@param item table
---@param description string
---@return table
local function section(item, description)
    return { type = { "object", "null" }, additionalProperties = item, description = description }
end

---@param first string
---@param second string
---@return table[]
local function either(first, second)
    return { { required = { first } }, { required = { second } } }
end

---Adds the keys that params, constants and state share.
---@param properties table
---@param rule table
---@return table
local function tensor_fields(properties, rule)
    properties.type = ref("type", "The type of the elements: f32, or bool for true and false.")
    properties.shape = ref("shape", "The sizes. One number fills them, and a list is reshaped.")
    properties.file = scalar("A .npy or .safetensors file with the contents, relative to this one.")
    properties.key = scalar("Which tensor of the file: by default the only one, or this name.")
    return fields(properties, rule)
end

---@param parameter neap.Parameter
---@return table
local function argument(parameter)
    local schema = ref(parameter.kind == "type" and "type" or "value")
    if parameter.choices then
        schema = one_of(parameter.choices)
        schema = parameter.kind == "choices" and one_or_list(schema) or schema
    elseif parameter.kind == "bool" then
        schema = ref("flag")
    end
    local default = parameter.default and " Default: " .. parameter.default .. "." or ""
    schema.description = parameter.help .. default
    return schema
end

---The keys of a node that has this operation.
---@param operation neap.Operation
---@return table
local function arguments(operation)
    local properties, takes_graph = { op = {}, inputs = {} }, false
    for _, parameter in ipairs(operation.parameters) do
        properties[parameter.name] = argument(parameter)
        takes_graph = takes_graph or parameter.kind == "graph"
    end
    local schema = fields(properties)
    schema.additionalProperties = takes_graph -- those are that graph's params
    return {
        ["if"] = { required = { "op" }, properties = { op = { const = operation.name } } },
        ["then"] = schema,
    }
end

---@param root string
---@return string[]
local function advisory_codes(root)
    local file <close> = assert(io.open(root .. "lua/stubs/neap.lua"))
    local codes = {}
    for code in file:read("a"):match("@alias neap.AdvisoryCode(.-)\n\n"):gmatch('"(.-)"') do
        codes[#codes + 1] = code
    end
    return codes
end

local INPUT = by_kind("object", fields({
    type = ref("types", "The type of the elements, or a list of those allowed. Any, if left out."),
    shape = ref("shape", "Sizes, names of dimensions, or -1 for any size. Any, if left out."),
}), ref("types"))

local PARAM = by_kind("object", tensor_fields({
    default = ref("value", "The value until another is set: a number or nested lists."),
    min = scalar("The lowest value that may be set."),
    max = scalar("The highest value that may be set."),
    description = scalar("What the param does."),
}, { oneOf = either("default", "file") }), ref("value"))

local CONSTANT = by_kind("object", tensor_fields({
    value = ref("value", "A number or nested lists."),
    literal = ref("flag", "Whether it takes the type of the tensor beside it."),
}, { oneOf = either("value", "file") }), ref("value"))

local STATE = tensor_fields({
    init = ref("value", "The value before the first run. Default: 0."),
    next = ref("node", "The node or expression that replaces it after each run."),
}, { required = { "next" } })

local CALL = {
    properties = {
        op = {
            description = "An operation, one of `graphs`, or an operation that the host defines.",
            anyOf = { ref("operation"), { type = SCALAR } },
        },
        inputs = { description = "The arguments in order, or by name as a mapping." },
    },
    ["if"] = ref("plain_keys"),
    ["then"] = { required = { "op" } },
}

local NODE = by_kind("object", {
    ["if"] = { ["not"] = { required = { "op" } }, anyOf = either("value", "file") },
    ["then"] = ref("constant"),
    ["else"] = CALL,
}, ref("value", "An expression, such as cast(x * 2, u8, rounding=nearest)."))

local GRAPH = fields({
    neap = { enum = { 1, "1", json.null }, description = "The version of the format." },
    name = scalar("The graph's name."),
    description = scalar("What the graph does."),
    inputs = section(INPUT, "The tensors that each run is given: NAME: {type, shape}."),
    params = section(PARAM, "Values that change between runs: NAME: 1.5, or NAME: {default, ...}."),
    constants = section(ref("constant"), "Fixed values: NAME: [1, 2], or NAME: {file, key}."),
    state = section(STATE, "Values that each run leaves for the next: NAME: {init, next}."),
    graphs = section(by_kind("object", ref("graph"), { type = "string" }),
        "Graphs to call like operations: NAME: PATH of a YAML or ONNX file, or a graph in place."),
    nodes = section(ref("node"), "NAME: EXPRESSION, or NAME: {op, inputs, ...}, in any order."),
    outputs = ref("outputs", "The results: [NODE, ...], or NAME: EXPRESSION."),
    silence = ref("silence", "Advisories to leave out: CODE, CODE: [NODE, ...], or a list."),
}, { anyOf = either("outputs", "state") })

-- A graph hides the operation of the same name, and takes other arguments.
GRAPH.allOf = { {
    ["if"] = { properties = { graphs = { propertyNames = { ["not"] = ref("operation") } } } },
    ["then"] = { properties = { nodes = ref("calls"), outputs = ref("calls") } },
} }

---@param root string The repository.
---@return string
local function schema(root)
    local names, calls = {}, {}
    for i, operation in ipairs(neap.ops()) do
        names[i] = { const = operation.name, description = operation.help }
        calls[i] = arguments(operation)
    end
    local size = { type = { "integer", "string", "null" }, minimum = -1 }
    local by_code = { propertyNames = ref("code"), additionalProperties = ref("value") }
    local definitions = {
        graph = GRAPH,
        constant = CONSTANT,
        node = NODE,
        operation = { anyOf = names },
        calls = { additionalProperties = { ["if"] = { type = "object" }, ["then"] = ref("call") } },
        call = { allOf = calls },
        outputs = one_or_list({ additionalProperties = ref("node") }),
        silence = one_or_list(by_kind("object", by_code, ref("code"))),
        code = one_of(advisory_codes(root)),
        type = one_of(TYPES, NUMPY_TYPES),
        types = one_or_list(ref("type")),
        shape = { type = { "array", "null" }, maxItems = 8, items = size },
        flag = { anyOf = { { type = "boolean" }, { type = SCALAR } } },
        value = { type = { "array", table.unpack(SCALAR) }, items = ref("value") },
        plain_keys = { propertyNames = { ["not"] = { pattern = "^(?![xX]-).*[A-Z]|^<<$" } } },
    }
    return json.encode({
        ["$schema"] = "http://json-schema.org/draft-07/schema#",
        ["$comment"] = "Generated by scripts/generate_reference.lua.",
        title = "Neap graph",
        allOf = { ref("graph") },
        definitions = definitions,
    }) .. "\n"
end

return schema
