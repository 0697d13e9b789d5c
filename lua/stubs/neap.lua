---@meta neap
-- Declarations for the Lua language server. The operations are in operations.lua.

---@alias neap.Type "bool"|"u8"|"i8"|"u16"|"i16"|"u32"|"i32"|"i64"|"f16"|"f32"|"f64"|string
---@alias neap.Fusion "max"|"on"|"off"
---@alias neap.Element number|boolean

-- Without a class of its own, the server takes a list for a tensor that lacks its fields.
---@class neap.List
---@field [integer] any

---A number, a boolean, or nested lists of them.
---@alias neap.Literal neap.Element|neap.List|table
---@alias neap.Operand neap.Array|neap.Literal

---Sizes, names that stand for the same size everywhere, or -1 for any size.
---@alias neap.Dimensions (integer|string)[]

---@class neap.Object
---@field close fun(self: neap.Object) Lets go of the native memory now, as `<close>` does.

---What tensors and graph values share: every operation as a method, and the operators.
---@class neap.Array: neap.Object, neap.Operations
---@operator add(neap.Operand): neap.Result
---@operator sub(neap.Operand): neap.Result
---@operator mul(neap.Operand): neap.Result
---@operator div(neap.Operand): neap.Result
---@operator idiv(neap.Operand): neap.Result
---@operator mod(neap.Operand): neap.Result
---@operator pow(neap.Operand): neap.Result
---@operator unm: neap.Result
---@operator band(neap.Operand): neap.Result
---@operator bor(neap.Operand): neap.Result
---@operator bxor(neap.Operand): neap.Result
---@operator shl(neap.Operand): neap.Result
---@operator shr(neap.Operand): neap.Result
---@operator bnot: neap.Result

---A graph value if any operand is one, and otherwise a tensor.
---@class neap.Result: neap.Tensor, neap.Value

---One result of a graph's node.
---@class neap.Value: neap.Array
---@field type neap.Type|neap.Type[]|nil A list if there may be several, and nil if it is unknown.
---@field shape neap.Dimensions? nil if the rank is unknown.
local Value = {}

---Gives the value a name to tap or silence it by.
---@param name string
---@return neap.Value self
function Value:named(name) end

---Leaves an advisory out at the node that makes this value.
---@param code neap.AdvisoryCode
---@return neap.Value self
function Value:silence(code) end

---Elements in memory. Indices count from 0, and negative ones from the end.
---@class neap.Tensor: neap.Array
---@field type neap.Type
---@field shape integer[]
---@field device string
---@field read_only boolean
local Tensor = {}

---@return neap.Tensor copy Contiguous and writable, with memory of its own.
function Tensor:copy() end

---@param ... integer One index per axis.
---@return any element A float, an integer or a boolean, as the type has it.
function Tensor:get(...) end

---@param ... neap.Element One index per axis, and then the value.
function Tensor:set(...) end

---@return any element The only one.
function Tensor:item() end

---@return any elements Nested lists, or the element at rank 0.
function Tensor:totable() end

---@return string bytes In row-major order, and the machine's byte order.
function Tensor:bytes() end

---A copy on that device. It shares the memory of a tensor that is already there.
---@param device "cpu"|"gpu"|"opencl:0"|"cuda:0"|string
---@param context? neap.Context Whose device it is. The module's own, if left out.
---@return neap.Tensor
function Tensor:to(device, context) end

---@class neap.Port
---@field name string
---@field type neap.Type|neap.Type[]|nil
---@field shape neap.Dimensions?
---@field default? neap.Literal This and the rest are for params.
---@field min? number
---@field max? number
---@field description? string

---Each list keeps the order of declaration.
---@class neap.Ports: neap.Object
---@field inputs fun(self: neap.Ports): neap.Port[]
---@field params fun(self: neap.Ports): neap.Port[]
---@field outputs fun(self: neap.Ports): neap.Port[]
---@field states fun(self: neap.Ports): neap.Port[]

---@class neap.Graph: neap.Ports, neap.GraphOperations
---@field name string
---@field description string
local Graph = {}

---@param name string
---@param type? neap.Type|neap.Type[] Any, if left out.
---@param shape? neap.Dimensions Any, if left out.
---@return neap.Value
function Graph:input(name, type, shape) end

---@class neap.ParamOptions
---@field type? neap.Type
---@field min? number
---@field max? number
---@field description? string

---A value that `set` changes between runs.
---@param name string
---@param initial neap.Tensor|neap.Literal Gives the shape too.
---@param options? neap.ParamOptions
---@return neap.Value
function Graph:param(name, initial, options) end

---A value that each run leaves for the next.
---@param name string
---@param initial neap.Tensor|neap.Literal Gives the shape too, or is repeated to fill `shape`.
---@param options? { type: neap.Type?, shape: (integer|string)[]? } Names come from inputs.
---@return neap.Value
function Graph:state(name, initial, options) end

---Says what replaces a state when a run succeeds.
---@param state neap.Value
---@param next neap.Operand
function Graph:update(state, next) end

---@param contents neap.Tensor|neap.Literal A tensor is copied.
---@return neap.Value
function Graph:constant(contents) end

---The size that an input gave this name, as an i64 scalar.
---@param name string
---@return neap.Value
function Graph:dim(name) end

---@param name string
---@param value neap.Value
function Graph:output(name, value) end

---Adds a copy of another graph's nodes.
---@param other neap.Graph
---@param inputs? table<string, neap.Operand>|neap.Operand[] By name, params too; or in order.
---@return table<string, neap.Value> outputs
function Graph:call(other, inputs) end

---@return string[] paths The files that the graph was loaded from, its own first.
function Graph:files() end

---Writes YAML that loads back to the same results.
---@param path string
function Graph:save(path) end

---Leaves an advisory out of the pipelines that are made from this graph.
---@param code neap.AdvisoryCode
---@param name? string Of a node, input or output. Everywhere, if left out.
function Graph:silence(code, name) end

---@class neap.CompileOptions
---@field context? neap.Context
---@field device? string Or several, separated by commas.
---@field fallback? boolean If false, a node that the device cannot run is an error.
---@field fusion? neap.Fusion
---@field threads? integer
---@field replan? boolean
---@field budget_ms? number A run that takes longer raises over_budget.
---@field on_advisory? fun(advisory: neap.Advisory) Gets each new one, outside any run.
---@field check_finite? boolean A run fails at the first node that makes a NaN or an infinity.
---@field taps? string|string[] Names of values that become further outputs.

---@param options? neap.CompileOptions
---@return neap.Pipeline
function Graph:compile(options) end

---@class neap.Pipeline: neap.Ports
local Pipeline = {}

---@class neap.Spec
---@field type? neap.Type
---@field shape integer[]

---Sizes, or ranges of them. `min` is 0 unless given.
---@alias neap.Ranges (integer|{ min: integer?, max: integer })[]

---Makes a plan ahead of the first run, and keeps it for good.
---@param shapes? table<string, neap.Ranges|{ type: neap.Type?, shape: neap.Ranges }|neap.Tensor>
---@return table<string, neap.Spec> outputs For the largest sizes.
function Pipeline:prepare(shapes) end

---@param inputs? table<string, neap.Tensor>
---@param outputs? table<string, neap.Tensor> Filled and returned. Those that it lacks are added.
---@return table<string, neap.Tensor> outputs
function Pipeline:run(inputs, outputs) end

---@param name string
---@param value neap.Tensor|neap.Literal
---@overload fun(self: neap.Pipeline, params: table<string, neap.Tensor|neap.Literal>)
function Pipeline:set(name, value) end

---@param name string
---@param into? neap.Tensor Filled and returned, in place of a new tensor.
---@return neap.Tensor copy
function Pipeline:state(name, into) end

---@param name string
---@param value neap.Tensor|neap.Literal
function Pipeline:set_state(name, value) end

---Takes all state back to its initial value. Params stay.
function Pipeline:reset() end

---@return string snapshot All state, and no params.
function Pipeline:snapshot() end

---@param snapshot string
function Pipeline:restore(snapshot) end

---Keeps the state and params whose name, type and shape are unchanged.
---@param graph neap.Graph
function Pipeline:reload(graph) end

---@return integer frames By which the outputs lag the inputs.
function Pipeline:latency() end

---A run in progress. Closing or collecting it cancels it.
---@class neap.Job: neap.Object
local Job = {}

---@param milliseconds number
---@return boolean finished
function Job:step(milliseconds) end

---@return boolean ended Also by failing, which `wait` then raises.
function Job:done() end

---@return table<string, neap.Tensor> outputs
function Job:wait() end

function Job:cancel() end

---Like `run`, in the background.
---@param inputs? table<string, neap.Tensor>
---@param outputs? table<string, neap.Tensor>
---@return neap.Job
function Pipeline:start(inputs, outputs) end

---Like `run`, but it works only inside the job's `step` and `wait`.
---@param inputs? table<string, neap.Tensor>
---@param outputs? table<string, neap.Tensor>
---@return neap.Job
function Pipeline:begin(inputs, outputs) end

---@alias neap.AdvisoryCode
---| "replanned"
---| "weights_repacked"
---| "copied_operand"
---| "output_allocated"
---| "fusion_broken"
---| "wide_type"
---| "narrow_type"
---| "slow_path"
---| "thread_count"
---| "denormals"
---| "device_fallback"
---| "device_transfer"
---| "eager_loop"
---| "element_loop"
---| "over_budget"

---`tostring` gives its text.
---@class neap.Advisory
---@field code neap.AdvisoryCode
---@field severity "info"|"warning"
---@field node string
---@field file string
---@field line integer
---@field message string
---@field fix string
---@field cost_us number The estimated loss per run.
---@field count integer
---@field text string
---@field can_apply boolean
---@field apply fun(self: neap.Advisory) Carries out the fix. It is nil without `can_apply`.

---@return neap.Advisory[] advisories The costliest first.
function Pipeline:advisories() end

---@param code neap.AdvisoryCode
---@param name? string Of a node, input or output. Everywhere, if left out.
function Pipeline:silence(code, name) end

---@class neap.Step
---@field nodes { name: string, operation: string, file: string, line: integer }[]
---@field kernel string
---@field isa string
---@field jit boolean
---@field threads integer
---@field slow? string Why the kernel is a generic one.
---@field time_us number
---@field bytes integer
---@field operations integer
---@field bound? "arithmetic"|"bandwidth" The machine's limit that it comes nearest to.
---@field share number Of that limit, from 0 to 1.
---@field level? "L1"|"L2"|"L3"|"memory" That its data fits.
---@field neighbour? integer The step that it did not fuse with.
---@field unfused? string Why not.
---@field unfused_code? string

---A list of steps. `tostring` gives a table of text.
---@class neap.Profile
---@field [integer] neap.Step
---@field time_us number
---@field isa string
---@field threads integer
---@field runs integer
---@field arena_bytes integer
---@field data "given"|"seeded"

---Times each step, and leaves the pipeline as it is.
---@param inputs? table<string, neap.Tensor> Seeded data in the latest shapes, if left out.
---@param options? { runs: integer? }
---@return neap.Profile
function Pipeline:profile(inputs, options) end

---@class neap.Stats
---@field runs integer
---@field plans integer Made so far.
---@field steps integer
---@field jit_steps integer
---@field allocations integer During the last run.
---@field arena_bytes integer
---@field threads integer
---@field isa string
---@field latency integer
---@field device string
---@field device_steps integer Of the steps, those that compute on a device.
---@field device_bytes integer
---@field waits integer For a device, in each run.
---@field transfers integer During the last run.
---@field transferred_bytes integer

---@return neap.Stats
function Pipeline:stats() end

---@class neap.PlacedNode
---@field node? string
---@field operation string
---@field file? string
---@field line integer
---@field code ""|"unsupported"|"too_light"|"moves" Why it is on the CPU.
---@field why string

---@class neap.Partition
---@field device string
---@field nodes neap.PlacedNode[]
---@field transfers integer
---@field bytes_in integer
---@field bytes_out integer

---@return neap.Partition[] partitions Of the latest plan. There are none without a device.
function Pipeline:partitions() end

---@class neap.Device
---@field name string
---@field description string
---@field kind "cpu"|"gpu"|"fpga"|"npu"
---@field memory "default"|"pinned"
---@field index integer
---@field priority integer
---@field memory_bytes integer
---@field used_bytes integer
---@field pooled_bytes integer
---@field allocations integer That the pool could not serve.
---@field builds integer Times that its compiler has run.

---@class neap.Limits
---@field nodes? integer
---@field yaml_bytes? integer|string
---@field yaml_nesting? integer
---@field yaml_values? integer
---@field expression_nesting? integer
---@field graph_nesting? integer
---@field image_pixels? integer
---@field plans? integer
---@field packed_bytes? integer|string

---@class neap.Tuning
---@field depth_bytes? integer|string
---@field block_bytes? integer|string
---@field thread_cycles? integer

---@class neap.ContextOptions
---@field threads? integer
---@field isa? "scalar"|"avx2"|"avx512"|"neon"|string
---@field jit? boolean
---@field fusion? neap.Fusion
---@field device? string
---@field memory_limit? integer|string Bytes, or a size such as "512M".
---@field arena? boolean
---@field flush_denormals? boolean
---@field ignore_environment? boolean
---@field limits? neap.Limits
---@field tuning? neap.Tuning
---@field tuning_file? string|false

---@class neap.Info
---@field version string
---@field isa string
---@field isas string[] Those that can run here, slowest first.
---@field threads integer
---@field jit boolean
---@field fusion neap.Fusion
---@field device string
---@field memory_limit integer
---@field memory_used integer
---@field arena boolean
---@field flush_denormals boolean
---@field sandboxed boolean
---@field time_limit_ms? number
---@field limits neap.Limits
---@field tuning neap.Tuning
---@field tuning_file? string If one was loaded.
---@field cpu_name string
---@field cpu_features string
---@field usable_cores integer
---@field cache_bytes integer[] Levels 1 to 3.

---@class neap.CacheStats
---@field hits integer
---@field misses integer
---@field evictions integer
---@field entries integer
---@field bytes integer
---@field bytes_in_use integer
---@field limit integer On the bytes that are not in use.

---@class neap.Context: neap.Object
---@field info fun(self: neap.Context): neap.Info
---@field devices fun(self: neap.Context): neap.Device[]
---@field cache_stats fun(self: neap.Context): neap.CacheStats
---@field clear_cache fun(self: neap.Context)

---@class neap.Parameter
---@field name string
---@field kind string
---@field help string
---@field required boolean
---@field default? string
---@field choices? string[]

---@class neap.Operation
---@field name string
---@field family string
---@field help string
---@field parameters neap.Parameter[]
---@field results? string[] nil for one result, and { "*" } for any number.

---@class neap: neap.Operations
---@field version string
local neap = {}

---@param elements neap.Literal
---@param type? neap.Type f32, or bool for booleans.
---@return neap.Tensor
function neap.tensor(elements, type) end

---@param shape integer[]|integer
---@param type? neap.Type f32.
---@return neap.Tensor
function neap.zeros(shape, type) end

---@param shape integer[]|integer
---@param value neap.Element
---@param type? neap.Type f32, or bool for a boolean.
---@return neap.Tensor
function neap.full(shape, value, type) end

---@param bytes string
---@param type neap.Type
---@param shape integer[]|integer
---@return neap.Tensor
function neap.from_bytes(bytes, type, shape) end

---@class neap.Facts
---@field format string
---@field rate? integer This and the rest are for sound.
---@field channels? integer
---@field frames? integer

---@class neap.WriteOptions
---@field quality? integer Of JPEG or Ogg, from 1 to 100.
---@field rate? integer Frames per second, which sound needs.
---@field encoding? "f32"|"i16"|"i24"|"i32"

---Reads an image, a sound or .npy as a tensor, and .safetensors as a table of them.
---@param path string
---@param options? { context: neap.Context? }
---@return neap.Tensor|table contents
---@return neap.Facts facts
function neap.read(path, options) end

---Writes the format that the extension names.
---@param path string
---@param contents neap.Tensor|table<string, neap.Tensor>
---@param options? neap.WriteOptions|neap.Facts
function neap.write(path, contents, options) end

---@param options? { context: neap.Context? }
---@return neap.Graph
function neap.graph(options) end

---Loads YAML or ONNX.
---@param path string
---@param options? { context: neap.Context? }
---@return neap.Graph
function neap.load(path, options) end

---@param yaml string
---@param options? { context: neap.Context?, path: string? }
---@return neap.Graph
function neap.parse(yaml, options) end

---@param options? neap.ContextOptions
---@return neap.Context
function neap.context(options) end

---@param context? neap.Context The module's own, if left out.
---@return neap.Info
function neap.info(context) end

---Loads the drivers that are installed.
---@param context? neap.Context The module's own, if left out.
---@return neap.Device[] devices The CPU first.
function neap.devices(context) end

---@param context? neap.Context The module's own, if left out.
---@return neap.CacheStats stats Of the cache of packed weights.
function neap.cache_stats(context) end

---Frees the packed weights that no plan reads.
---@param context? neap.Context The module's own, if left out.
function neap.clear_cache(context) end

---@class neap.ParameterDefinition
---@field name string
---@field kind? string "operand", or "choice" beside `choices`.
---@field default? neap.Literal|string
---@field required? boolean
---@field choices? string[]
---@field help? string

---It has either `build`, or `run` and perhaps `shape`. Each takes the parameters in order.
---@class neap.Definition
---@field build? fun(...): ... Over graph values.
---@field run? fun(...): ... Over tensors.
---@field shape? fun(...): ... Over { type, shape }. By default results are like the first operand.
---@field parameters? (string|neap.ParameterDefinition)[] By default those of the function.
---@field results? string[]
---@field help? string

---@param name string
---@param definition neap.Definition
---@return fun(...): ... operation
function neap.define_op(name, definition) end

---@return neap.Operation[] operations Family by family.
---@overload fun(name: string): neap.Operation
function neap.ops() end

---@return neap.Advisory[] advisories About the loops of this Lua state, the costliest first.
function neap.advisories() end

---Sets the function for loops, and for later pipelines that have none of their own.
---@param handler? fun(advisory: neap.Advisory)
function neap.on_advisory(handler) end

---@param code "eager_loop"|"element_loop"
function neap.silence(code) end

---@return number seconds On a steady clock, from an arbitrary start.
function neap.clock() end

return neap
