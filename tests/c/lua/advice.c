/* Advice in a host's Lua states. */
#include "states.h"
#include <pthread.h>

static const char eager[] = "local x = neap.zeros(2)\n"
                            "for _ = 1, 2000 do x = x + 1 end";

static int count_in(lua_State *L, const char *code)
{
    neap_error error;
    neap_advisories *list;
    assert_ok(neap_lua_advisories(L, &list, &error));
    int count = 0;
    for (const neap_advisory *a; (a = neap_advisories_at(list, (size_t)count)); count++) {
        assert_string_equal(a->code, code);
        assert_int_equal(a->line, 2);
    }
    neap_advisories_release(list);
    return count;
}

static void loops_belong_to_their_state_until_it_receives_them(void **state)
{
    (void)state;
    lua_State *L = open_state((neap_lua_options){.sandboxed = true});
    lua_State *other = open_state((neap_lua_options){0});
    run_lua(L, eager);
    assert_int_equal(count_in(L, "eager_loop"), 1);
    assert_int_equal(count_in(other, ""), 0);
    run_lua(L, "assert(#neap.advisories() == 1 and #neap.advisories() == 1)");
    assert_int_equal(count_in(L, ""), 0);

    run_lua(other, "neap.silence('eager_loop')");
    run_lua(other, eager);
    run_lua(other, "local t = neap.zeros(20000)\nfor i = 0, 19999 do t:set(i, i) end");
    assert_int_equal(count_in(other, "element_loop"), 1);
    lua_close(other);
    lua_close(L);

    neap_advisories *list;
    L = luaL_newstate();
    assert_int_equal(neap_lua_advisories(L, &list, NULL), NEAP_ERROR_ARGUMENT);
    lua_close(L);
}

static void a_loop_is_found_after_many_lukewarm_lines(void **state)
{
    (void)state;
    lua_State *L = open_state((neap_lua_options){0});
    run_lua(L, "x = neap.zeros(2)\n"
               "load(('for _ = 1, 200 do x = x + 1 end\\n'):rep(60))()\n"
               "assert(#neap.advisories() == 0)\n"
               "load('for _ = 1, 1000 do\\n' .. ('x = x + 1\\n'):rep(6) .. 'end')()\n"
               "assert(#neap.advisories() == 6)\n"
               "assert(neap.advisories()[1].fix:find('g:input(\"x\"', 1, true))");
    lua_close(L);
}

static void strided_memory_is_advised_against(void **state)
{
    (void)state;
    enum { COUNT = 4096 };
    static float pairs[2 * COUNT];
    neap_error error;
    neap_context *context;
    assert_ok(neap_context_create(NULL, &context, &error));
    for (int step = 1; step <= 2; step++) {
        lua_State *L = open_state((neap_lua_options){.context = context});
        const int64_t stride = step * (int64_t)sizeof *pairs;
        neap_tensor *x;
        assert_ok(neap_tensor_wrap(
            context, &(neap_spec){NEAP_F32, 1, {COUNT}}, pairs,
            &(neap_wrap_options){sizeof(neap_wrap_options), .strides = &stride}, &x, &error));
        assert_ok(neap_lua_push_tensor(L, x, &error));
        lua_setglobal(L, "x");
        run_lua(L, "local g, outputs = neap.graph(), {}\n"
                   "g:output('y', g:input('x', 'f32', x.shape):cum_sum(0))\n"
                   "local p = g:compile()\n"
                   "for _ = 1, 40 do p:run({x = x}, outputs) end\n"
                   "for _, a in ipairs(p:advisories()) do\n"
                   "  if a.code == 'copied_operand' then return a.line end\n"
                   "end\n"
                   "return 0");
        assert_int_equal(lua_tointeger(L, -1), step == 2 ? 2 : 0);
        lua_close(L);
        neap_tensor_release(x);
    }
    neap_context_release(context);
}

static void *run_once(void *pipeline)
{
    neap_tensor *y = NULL;
    neap_status status = neap_pipeline_run(pipeline, NULL, &y, NULL);
    neap_tensor_release(y);
    return status == NEAP_OK ? pipeline : NULL;
}

static void a_handler_is_not_called_from_the_host(void **state)
{
    (void)state;
    lua_State *L = open_state((neap_lua_options){0});
    run_lua(L, "local g = neap.graph()\n"
               "g:output('y', g:param('x', 1) + 1)\n"
               "local options = {budget_ms = 1e-9, on_advisory = function() called = true end}\n"
               "return g:compile(options), g:compile(options)");
    neap_pipeline *kept = neap_pipeline_retain(neap_lua_to_pipeline(L, -1));
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, run_once, neap_lua_to_pipeline(L, -2)), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_non_null(result);
    run_lua(L, "local _ = neap.zeros(1) + 1; assert(not called)");
    lua_close(L);
    assert_non_null(run_once(kept));
    neap_pipeline_release(kept);
}

static void a_profile_keeps_to_the_time_limit(void **state)
{
    (void)state;
    lua_State *L = open_state((neap_lua_options){.sandboxed = true, .time_limit_ms = 100});
    run_lua(L, "local g = neap.graph()\n"
               "g:output('y', g:input('x', 'f32', {1 << 20}):sin())\n"
               "local p = g:compile()\n"
               "fails('time_limit_ms', p.profile, p, nil, {runs = 10000})");
    lua_close(L);
}

static void operations_may_still_take_the_newer_names(void **state)
{
    (void)state;
    lua_State *L = open_state((neap_lua_options){0});
    run_lua(L, "neap.define_op('silence', {build = function(x) return x * 0 end})\n"
               "assert(neap.silence(neap.tensor(3)):item() == 0)\n"
               "assert(neap.graph():input('x', 'u8', {2}):silence().type == 'u8')");
    lua_close(L);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_belong_to_their_state_until_it_receives_them),
        cmocka_unit_test(a_loop_is_found_after_many_lukewarm_lines),
        cmocka_unit_test(strided_memory_is_advised_against),
        cmocka_unit_test(a_handler_is_not_called_from_the_host),
        cmocka_unit_test(a_profile_keeps_to_the_time_limit),
        cmocka_unit_test(operations_may_still_take_the_newer_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
