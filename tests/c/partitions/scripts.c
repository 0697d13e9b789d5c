/* Lua scripts with a device of the host's own. */
#include "c/lua/states.h"
#include "lazy/lazy_device.h"

static lazy_device device;

static int fail_next_call(lua_State *L)
{
    (void)L;
    device.fails_at = device.calls + 1;
    return 0;
}

/* The state alone holds the context. */
static lua_State *open_with_device(bool is_sandboxed)
{
    neap_context *context = context_with((neap_context_options){.threads = 1});
    device = (lazy_device){"lazy", "add|mul"};
    add_lazy_device(context, &device);
    lua_State *L = open_state((neap_lua_options){.context = context, .sandboxed = is_sandboxed});
    lua_register(L, "fail_next_call", fail_next_call);
    neap_context_release(context);
    return L;
}

static void a_failed_fetch_raises_an_error(void **state)
{
    (void)state;
    lua_State *L = open_with_device(false);
    run_lua(L, "local t, g = neap.tensor({{7}}, 'u8'):to('lazy'), neap.graph()\n"
               "local function refused(...) fail_next_call() fails('the bus is down', ...) end\n"
               "for _, call in ipairs({t.item, t.totable, t.bytes, t.copy, tostring}) do\n"
               "  refused(call, t)\n"
               "end\n"
               "refused(t.get, t, 0, 0)\n"
               "refused(t.set, t, 0, 0, 1)\n"
               "refused(g.param, g, 'p', t)\n"
               "refused(g.state, g, 's', t)\n"
               "assert(t:item() == 7)");
    lua_close(L);
    assert_true(device.is_closed);
}

static void a_mod_cannot_take_a_device_that_it_was_not_given(void **state)
{
    (void)state;
    lua_State *L = open_with_device(true);
    run_lua(L, "local t, g = neap.tensor(1), neap.parse('outputs: {y: 1}')\n"
               "for _, name in ipairs({'lazy', 'lazy:0', 'fpga', 'cpu,lazy'}) do\n"
               "  fails('cannot choose a device', t.to, t, name)\n"
               "  fails('cannot choose a device', g.compile, g, {device = name})\n"
               "end");
    assert_int_equal(device.calls, 0);
    lua_close(L);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_fetch_raises_an_error),
        cmocka_unit_test(a_mod_cannot_take_a_device_that_it_was_not_given)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
