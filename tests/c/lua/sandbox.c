/* Mods in the sandbox. The files that they must not reach lie in the test's own folder. */
#include "states.h"
#include "support/yaml_graphs.h"
#include <neap/plugin.h>
#include <string.h>
#include <unistd.h>

static neap_error error;

static neap_status read_mod_file(void *user, const char *path, const void **contents, size_t *bytes,
                                 neap_error *problem)
{
    static const char *const files[][2] = {
        {"mod/outer.yaml", "graphs: {inner: ./parts/../inner.yaml}\noutputs: {y: inner() + 1}"},
        {"mod/inner.yaml", "outputs: {y: 41}"}};
    (void)user;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        if (strcmp(path, files[i][0]) == 0) {
            *contents = files[i][1];
            *bytes = strlen(files[i][1]);
            return NEAP_OK;
        }
    }
    return neap_error_set(problem, NEAP_ERROR_FILE, NULL, "it is not the mod's");
}

static void assert_disk_is_closed(lua_State *L, const char *words)
{
    lua_pushstring(L, words);
    lua_setglobal(L, "words");
    run_lua(L, "fails(words, neap.read, 'private.npy')\n"
               "fails(words, neap.read, 'private.safetensors')\n"
               "fails(words, neap.load, 'private.yaml')\n"
               "for _, text in ipairs({'graphs: {g: private.yaml}', 'constants: {c: {file: "
               "private.npy}}',\n"
               "    'params: {p: {file: private.safetensors}}', 'state: {s: {file: private.npy, "
               "next: s}}'}) do\n"
               "  fails(words, neap.parse, text .. '\\noutputs: []', {path = './mod.yaml'})\n"
               "end\n"
               "fails('cannot write files', neap.write, 'made.npy', neap.tensor(1))\n"
               "fails('cannot write files', neap.graph().save, neap.graph(), 'made.npy')");
    assert_int_not_equal(access("made.npy", F_OK), 0);
}

static void files_come_only_through_the_reader(void **state)
{
    lua_State *trusted = open_state((neap_lua_options){.context = *state});
    save_text("private.yaml", "outputs: {y: 1}");
    run_lua(trusted, "neap.write('private.npy', neap.tensor(1))\n"
                     "neap.write('private.safetensors', {p = neap.tensor(1)})\n"
                     "neap.load('private.yaml')");

    lua_State *L = open_state((neap_lua_options){.context = *state, .sandboxed = true});
    assert_disk_is_closed(L, "sandbox");
    lua_close(L);

    neap_reader reader = {.size = sizeof reader, .read = read_mod_file};
    L = open_state((neap_lua_options){.context = *state, .sandboxed = true, .reader = &reader});
    assert_disk_is_closed(L, "not the mod's");
    run_lua(L, "assert(neap.load('mod/outer.yaml'):compile():run().y:item() == 42)");
    lua_close(L);
    run_lua(trusted, "neap.read('private.npy')");
    lua_close(trusted);
}

static void a_mod_has_one_context_and_device(void **state)
{
    lua_State *L = open_state((neap_lua_options){.context = *state, .sandboxed = true});
    run_lua(L, "local g = neap.parse('outputs: {y: 1}')\n"
               "assert(neap.info().sandboxed and not neap.info().tuning_file)\n"
               "fails('cannot make a context', neap.context)\n"
               "fails('cannot choose a device', g.compile, g, {device = 'opencl:0'})\n"
               "fails('cannot clear the cache', neap.clear_cache)\n"
               "fails('cannot choose a device', neap.tensor(1).to, neap.tensor(1), 'opencl:0')\n"
               "fails('cannot list the devices', neap.devices)\n"
               "fails('cannot define a list', neap.define_op, 'own', {run = type,\n"
               "  parameters = {'x', {name = 'how', choices = {('a'):rep(3000)}}}})\n"
               "g:compile({device = 'cpu'})");
    lua_close(L);
}

static void memory_ends_at_the_contexts_limit(void **state)
{
    (void)state;
    neap_context *context;
    neap_context_options options = {.size = sizeof options, .threads = 1, .memory_limit = 8 << 20};
    assert_ok(neap_context_create(&options, &context, &error));
    size_t idle = neap_context_memory_used(context);
    lua_State *L = open_state((neap_lua_options){.context = context, .sandboxed = true});
    run_lua(L, "fails('limit', neap.zeros, {1 << 22})\n"
               "fails('limit', neap.expand, neap.tensor(1), {1 << 22})\n"
               "fails('limit', function() local t = {}; while true do t[#t + 1] = neap.zeros({1 << "
               "16}) end end)\n"
               "fails('limit', function() local x = neap.graph():input('x'); while true do x = x + "
               "1 end end)\n"
               "for _ = 1, 20 do assert(neap.full({1 << 19}, 1):sum():item() == 1 << 19) end");
    lua_close(L);
    assert_int_equal(neap_context_memory_used(context), idle);
    neap_context_release(context);
}

/* Each deed needs over half of the limit, and what the one before has left holds the rest. */
static void garbage_and_kept_plans_make_way(void **state)
{
    (void)state;
    neap_context *context;
    neap_context_options options = {.size = sizeof options, .threads = 1, .memory_limit = 8 << 20};
    assert_ok(neap_context_create(&options, &context, &error));
    lua_State *L = open_state((neap_lua_options){.context = context});
    run_lua(L,
            "local N = 1200000\n"
            "local g = neap.graph()\n"
            "g:output('y', g:input('x', 'f32', {}):expand({N}))\n"
            "local p, inputs = g:compile(), {x = neap.tensor(1)}\n"
            "local stateful = neap.graph()\n"
            "stateful:output('y', stateful:state('s', 0, {shape = {N // 4}}):sum())\n"
            "neap.write('large.npy', neap.zeros(N // 2))\n"
            "for _, deed in ipairs({\n"
            "  function() neap.zeros(N) end,\n"
            "  function() inputs.x:expand({N}) end,\n"
            "  function() p:run(inputs) end,\n"
            "  function() p:begin(inputs):wait() end,\n"
            "  function() neap.read('large.npy') end,\n"
            "  function() neap.parse('constants: {c: {file: large.npy}}\\noutputs: [c]') end,\n"
            "  function() stateful:compile():run() end}) do\n"
            "  local old = neap.zeros(N)\n"
            "  pcall(neap.zeros, N)\n" /* which teaches the module that `old` is no garbage */
            "  old = nil\n"
            "  deed()\n"
            "end\n"
            "for size = 1, 300 do assert(neap.full(size, 2):exp2():sum():item() == 4 * size) end\n"
            "neap.zeros(N)");
    lua_close(L);
    neap_context_release(context);
}

/* Each piece of work would take minutes or more, so no outcome depends on the machine's speed.
 * A stalled machine can make any call pass the limit, so building is tried until it succeeds. */
static void endless_calls_end_at_the_time_limit(void **state)
{
    lua_State *L =
        open_state((neap_lua_options){.context = *state, .sandboxed = true, .time_limit_ms = 50});
    run_lua(L, "local function endless(seed)\n"
               "  local g = neap.graph()\n"
               "  local runs = g:state('runs', 0)\n"
               "  g:update(runs, runs + 1)\n"
               "  local grid = g:coordinates({1 << 20, 1 << 20})\n"
               "  g:output('y', grid:hash(seed or runs, {axis = -1}):sum(1))\n"
               "  return g:compile()\n"
               "end\n"
               "local ok, p\n"
               "repeat ok, p = pcall(endless) until ok or not p:find('time limit')\n"
               "fails('time limit', p.run, p)\n"
               "fails('time limit', function() p:start():wait() end)\n"
               "fails('time limit', function() p:begin():wait() end)\n"
               "fails('time limit', function() p:begin():step(math.huge) end)\n"
               "fails('time limit', function() local job = p:start(); repeat until job:done(); "
               "job:wait() end)\n"
               "assert(p:state('runs'):item() == 0)\n"
               "fails('time limit', function() endless(1):run() end)\n"
               "fails('time limit', p.profile, p)\n"
               "local nested = {}\n"
               "for _ = 1, 7 do\n"
               "  local outer = {}\n"
               "  for i = 1, 100 do outer[i] = nested end\n"
               "  nested = outer\n"
               "end\n"
               "fails('time limit', neap.tensor, nested)\n"
               "local emptied, many = {}, {}\n"
               "for i = 1, 1 << 17 do emptied[-i] = i end\n"
               "for i = 1, 1 << 17 do emptied[-i], many[i] = nil, emptied end\n"
               "fails('time limit', neap.tensor, many)\n"
               "local long = neap.zeros({1 << 30, 0})\n"
               "fails('time limit', long.totable, long)\n"
               "local hollow = neap.zeros({1 << 15, 1 << 15, 0})\n"
               "fails('time limit', hollow.totable, hollow)");
    lua_close(L);
}

/* No machine decodes these within the limit of a microsecond. */
static void decoding_ends_at_the_time_limit(void **state)
{
    lua_State *L = open_state((neap_lua_options){.context = *state});
    run_lua(L, "for _, path in ipairs({'late.png', 'late.jpg'}) do\n"
               "  neap.write(path, neap.zeros({256, 256, 3}, 'u8'))\n"
               "end\n"
               "neap.write('late.flac', neap.zeros({1 << 18, 1}), {rate = 8000})");
    lua_close(L);
    L = open_state((neap_lua_options){.context = *state, .time_limit_ms = 1e-3});
    run_lua(L, "for _, path in ipairs({'late.png', 'late.jpg', 'late.flac'}) do\n"
               "  fails('time limit', neap.read, path)\n"
               "end");
    lua_close(L);
}

static neap_status build_negation(const neap_call *call, neap_graph *graph,
                                  const neap_value **results, neap_error *problem)
{
    neap_values values;
    neap_status status = neap_graph_add(graph, "neg", call->args, 1, call->site, &values, problem);
    results[0] = status == NEAP_OK ? values.items[0] : NULL;
    return status;
}

static void mods_see_the_hosts_operations_but_not_each_others(void **state)
{
    neap_context *context;
    assert_ok(neap_context_derive(*state, NULL, &context, &error));
    lua_State *first = open_state((neap_lua_options){.context = context, .sandboxed = true});
    lua_State *second = open_state((neap_lua_options){.context = context, .sandboxed = true});
    neap_definition definition = {.size = sizeof definition,
                                  .name = "flip",
                                  .parameters = &(neap_parameter){.name = "x"},
                                  .parameter_count = 1,
                                  .build = build_negation};
    assert_ok(neap_operation_define(context, &definition, NULL, &error));
    run_lua(first, "neap.define_op('own', {run = function(x) return x + 1 end})");
    run_lua(second, "fails('unknown operation', neap.parse, 'outputs: {y: own(1)}')\n"
                    "neap.define_op('own', {run = function(x) return x + 2 end})\n"
                    "assert(neap.tensor(1):own():flip():item() == -3)");
    run_lua(first, "assert(neap.flip(neap.own(neap.tensor(1))):item() == -2)");
    lua_close(first);
    lua_close(second);
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_come_only_through_the_reader),
        cmocka_unit_test(a_mod_has_one_context_and_device),
        cmocka_unit_test(memory_ends_at_the_contexts_limit),
        cmocka_unit_test(garbage_and_kept_plans_make_way),
        cmocka_unit_test(endless_calls_end_at_the_time_limit),
        cmocka_unit_test(decoding_ends_at_the_time_limit),
        cmocka_unit_test(mods_see_the_hosts_operations_but_not_each_others),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
