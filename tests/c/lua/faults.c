/* Fails each allocation in turn, Lua's and the context's, through each stage of a script. The same
 * state goes on after every failure. */
#include "states.h"
#include "support/scratch.h"
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Each stage checks its own results, and can be run again after it has failed half way. */
static const char script[] =
    "local yaml = [[\n"
    "inputs: {x: {type: f32, shape: [N]}}\n"
    "params: {gain: 2}\n"
    "state: {runs: {type: f32, shape: [], init: 0, next: runs + 1}}\n"
    "outputs: {y: 'twice(less(x, by=[1.5])) * gain', count: runs + 1}]]\n"
    "local x, long, g, built, p = neap.tensor({3, 4}), {}\n"
    "for i = 1, 100 do long[i] = i end\n"
    "local function check(outputs) assert(outputs.y:get(1) == 10) end\n"
    "local function define()\n"
    "  neap.define_op('twice', {build = function(v) return v + v end})\n"
    "  neap.define_op('less', {parameters = {'x', {name = 'by', kind = 'floats', default = "
    "{0.5}}},\n"
    "    shape = function(spec) return spec end,\n"
    "    run = function(t, by) return {t:get(0) - by[1], t:get(1) - by[1]} end})\n"
    "end\n"
    "return {\n"
    "  define,\n"
    "  function() g = neap.parse(yaml) end,\n"
    "  function() g:save('g.yaml'); g = neap.load('g.yaml'); assert(g:files()[1]) end,\n"
    "  function()\n"
    "    local outer = neap.graph()\n"
    "    local input, state = outer:input('x', 'f32', {'N'}), outer:state('s', {0, 0})\n"
    "    outer:update(state, state + outer:constant(long):sum() * outer:param('k', 1))\n"
    "    outer:output('y', outer:call(g, {x = input}).y:named('called'))\n"
    "    outer:output('wraps', input:cast('u8') * outer:dim('N'):cast('u8'))\n"
    "    built = outer\n"
    "  end,\n"
    "  function()\n"
    "    local made = built:compile({on_advisory = tostring, taps = 'called'})\n"
    "    made:silence('fusion_broken'); made:silence('slow_path')\n" /* slow to measure */
    "    p = made\n"
    "  end,\n"
    "  function() check(p:run({x = x})) end,\n"
    "  function() assert(p:prepare({x = 2}).y.shape[1] == 2) end,\n"
    "  function() local job <close> = p:start({x = x}); check(job:wait()) end,\n"
    "  function() local job <close> = p:begin({x = x}); job:step(0); job:cancel() end,\n"
    "  function()\n"
    "    local found = {}\n"
    "    for _, advisory in ipairs(p:advisories()) do found[advisory.code] = true end\n"
    "    assert(found.narrow_type and neap.advisories())\n"
    "  end,\n"
    "  function() p:set({k = 2}); p:set_state('s', p:state('s')); p:restore(p:snapshot()) end,\n"
    "  function() assert(#p:params() == 1 and p:stats().runs > 0 and neap.ops('less').name) end,\n"
    "  function() define(); p:reload(built); check(p:run({x = x})) end,\n"
    "  function() assert(neap.tensor(long):add(long):top_k(1):totable()[1] == 200) end,\n"
    "  function() assert(x:less():twice():bytes() == string.pack('ff', 5, 7)) end,\n"
    "  function() neap.write('t.npy', x); assert(neap.read('t.npy'):get(1) == 4) end,\n"
    "  function()\n"
    "    neap.write('t.safetensors', {a = x, b = x})\n"
    "    assert(neap.read('t.safetensors').b:get(1) == 4)\n"
    "  end,\n"
    "  function() assert(neap.context({threads = 1}):info().threads == 1) end,\n"
    "  function() assert(coroutine.wrap(function() return x:twice() end)():get(1) == 8) end,\n"
    "}\n";

/* It refuses `count` calls in a row, from number `first`. Lua tries each of its own twice. */
typedef struct outage {
    atomic_long calls, live;
    long first, count;
} outage;

static bool refuses(outage *o)
{
    long call = ++o->calls;
    return o->first > 0 && call >= o->first && call - o->first < o->count;
}

static void *allocate_for_lua(void *user, void *memory, size_t old_bytes, size_t bytes)
{
    if (bytes == 0) {
        free(memory);
        return NULL;
    }
    return (memory && bytes <= old_bytes) || !refuses(user) ? realloc(memory, bytes) : NULL;
}

static void *allocate_for_neap(void *user, size_t bytes, size_t alignment)
{
    outage *o = user;
    if (refuses(o)) {
        return NULL;
    }
    o->live++;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release_for_neap(void *user, void *memory, size_t bytes, size_t alignment)
{
    (void)bytes, (void)alignment;
    ((outage *)user)->live--;
    free(memory);
}

/* The list of stages is at index 1. Returns how many of the passes failed. */
static long exhaust_stage(lua_State *L, int stage, outage *o, long count)
{
    long failures = 0;
    for (long first = 1;; first++) {
        lua_rawgeti(L, 1, stage);
        o->calls = 0;
        o->first = first;
        o->count = count;
        int result = lua_pcall(L, 0, 0, 0);
        o->first = 0;
        if (result != LUA_OK && (o->calls < first || !strstr(lua_tostring(L, -1), "memory"))) {
            fail_msg("stage %d, allocation %ld: %s", stage, first, lua_tostring(L, -1));
        }
        failures += result != LUA_OK;
        lua_settop(L, 1);
        if (o->calls < first) {
            return failures;
        }
    }
}

static void survive(bool is_for_lua, long count)
{
    neap_error error;
    outage lua = {0}, engine = {0};
    neap_allocator allocator = {sizeof allocator, &engine, allocate_for_neap, release_for_neap};
    neap_context_options options = {.size = sizeof options, .threads = 1, .allocator = &allocator};
    neap_context *context;
    assert_ok(neap_context_create(&options, &context, &error));
    lua_State *L = lua_newstate(allocate_for_lua, &lua);
    open_in(L, (neap_lua_options){.context = context});
    run_lua(L, script);

    long failures = 0;
    for (int stage = 1; stage <= (int)lua_rawlen(L, 1); stage++) {
        failures += exhaust_stage(L, stage, is_for_lua ? &lua : &engine, count);
    }
    print_message("%ld failures\n", failures);
    assert_true(failures > 20);
    lua_close(L);
    neap_context_release(context);
    assert_int_equal(engine.live, 0);
}

static void one_of_luas_allocations_fails(void **state)
{
    (void)state;
    survive(true, 2);
}

static void lua_runs_out_for_good(void **state)
{
    (void)state;
    survive(true, LONG_MAX);
}

static void one_of_the_contexts_allocations_fails(void **state)
{
    (void)state;
    survive(false, 1);
}

static void the_context_runs_out_for_good(void **state)
{
    (void)state;
    survive(false, LONG_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_of_luas_allocations_fails),
        cmocka_unit_test(lua_runs_out_for_good),
        cmocka_unit_test(one_of_the_contexts_allocations_fails),
        cmocka_unit_test(the_context_runs_out_for_good),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
