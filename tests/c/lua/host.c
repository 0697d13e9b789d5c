/* The module in a host's own Lua states. */
#include "support/test.h"
#include <lauxlib.h>
#include <lualib.h>
#include <neap/lua.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Touches every kind of object, and gives 42. */
static const char script[] =
    "local neap = require 'neap'\n"
    "local g = neap.graph()\n"
    "local x = g:input('x', 'f32', {'N', 2})\n"
    "local left, right = (x * g:param('gain', 2)):channels()\n"
    "neap.define_op('same', {run = function(t) return t end})\n"
    "neap.define_op('plus', {build = function(a, b) return a:same() + b end})\n"
    "g:output('y', left:plus(right) + g:state('s', 0))\n"
    "local p = g:compile({taps = 'left', on_advisory = type})\n"
    "p:silence('fusion_broken'); p:silence('slow_path')\n" /* slow to measure in every pass */
    "p:prepare({x = {1, 2}})\n"
    "p:set('gain', 3)\n"
    "local x = neap.tensor({{3, 4}})\n"
    "p:restore(p:snapshot())\n"
    "p:reload(g)\n"
    "local y = p:run({x = x}).y\n"
    "assert(p:begin({x = x}):wait().y:item() == y:item())\n"
    "local top = (y + y):top_k(1)\n"
    "assert(p:advisories() and neap.advisories() and #top:bytes() == 4 and #g:inputs() == 1)\n"
    "return top:totable()[1]\n";

static neap_context *new_context(const neap_allocator *allocator)
{
    neap_error error;
    neap_context *context;
    neap_context_options options = {.size = sizeof options, .threads = 1, .allocator = allocator};
    assert_ok(neap_context_create(&options, &context, &error));
    return context;
}

static neap_status open_on(lua_State *L, neap_context *context, neap_error *error)
{
    return neap_lua_open(L, &(neap_lua_options){sizeof(neap_lua_options), context}, error);
}

static lua_State *new_state(neap_context *context)
{
    neap_error error;
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    assert_ok(open_on(L, context, &error));
    assert_int_equal(lua_gettop(L), 0);
    return L;
}

static bool gives_42(lua_State *L, const char *source)
{
    return luaL_dostring(L, source) == LUA_OK && lua_tonumber(L, -1) == 42;
}

static void uses_the_hosts_context(void **state)
{
    (void)state;
    neap_context *context = new_context(NULL);
    size_t idle = neap_context_memory_used(context);
    lua_State *L = new_state(context);
    assert_true(gives_42(L, "kept = require('neap').full({1 << 20}, 42); return kept:get(7)"));
    assert_true(neap_context_memory_used(context) > idle + (4 << 20));
    lua_close(L);
    assert_int_equal(neap_context_memory_used(context), idle);
    neap_context_release(context);
}

static void opens_once(void **state)
{
    (void)state;
    neap_error error;
    lua_State *L = luaL_newstate();
    assert_fails(neap_lua_open(L, &(neap_lua_options){0}, &error), NEAP_ERROR_ARGUMENT, "size");
    assert_ok(neap_lua_open(L, NULL, &error));
    assert_fails(neap_lua_open(L, NULL, &error), NEAP_ERROR_ARGUMENT, "already open");
    luaL_openlibs(L);
    assert_true(gives_42(L, script));
    lua_close(L);
}

static void *run_script(void *L)
{
    bool is_right = true;
    for (int i = 0; i < 20; i++) {
        is_right = is_right && gives_42(L, script);
        lua_settop(L, 0);
    }
    return is_right ? L : NULL;
}

static void states_run_side_by_side(void **state)
{
    (void)state;
    enum { STATES = 4 };
    neap_context *context = new_context(NULL);
    pthread_t threads[STATES];
    for (int i = 0; i < STATES; i++) {
        lua_State *L = new_state(i == 0 ? NULL : context);
        assert_int_equal(pthread_create(&threads[i], NULL, run_script, L), 0);
    }
    neap_context_release(context);
    for (int i = 0; i < STATES; i++) {
        void *L;
        assert_int_equal(pthread_join(threads[i], &L), 0);
        assert_non_null(L);
        lua_close(L);
    }
}

static int record(lua_State *L)
{
    *(bool *)lua_touserdata(L, lua_upvalueindex(1)) = lua_toboolean(L, 1);
    return 0;
}

/* Finalizers run newest first, so one of these runs before the module shuts down and one after. */
static void finalizers_may_run_while_the_state_closes(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = new_context(NULL);
    size_t idle = neap_context_memory_used(context);
    bool was_refused = false;
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    lua_pushlightuserdata(L, &was_refused);
    lua_pushcclosure(L, record, 1);
    lua_setglobal(L, "record");
    assert_true(gives_42(L, "late = setmetatable({}, {__gc = function()\n"
                            "  local _, message = pcall(function() return made + 1 end)\n"
                            "  made:close()\n"
                            "  record(message:find('state is closing'))\n"
                            "end}); return 42"));
    assert_ok(open_on(L, context, &error));
    assert_true(gives_42(L, "early = setmetatable({}, {__gc = function()\n"
                            "  made = require('neap').zeros({1000})\n"
                            "end}); return 42"));
    lua_close(L);
    assert_true(was_refused);
    assert_int_equal(neap_context_memory_used(context), idle);
    neap_context_release(context);
}

/* Each job would take minutes. One waits for a callback, and one begins as the state closes. */
static void closing_the_state_ends_its_jobs(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context;
    neap_context_options options = {.size = sizeof options, .threads = 2};
    assert_ok(neap_context_create(&options, &context, &error));
    for (int launch = 0; launch < 2; launch++) {
        lua_State *L = new_state(context);
        lua_pushstring(L, launch ? "start" : "begin");
        lua_setglobal(L, "launch");
        assert_true(gives_42(
            L, "local neap = require 'neap'\n"
               "neap.define_op('same', {run = function(t) return t end})\n"
               "local function endless(through)\n"
               "  local g = neap.graph()\n"
               "  local seed = through(g:input('seed', 'f32', {}))\n"
               "  g:output('y', g:coordinates({1 << 17, 1 << 17}):hash(seed, {axis = -1}):sum(1))\n"
               "  local p = g:compile()\n"
               "  return p[launch](p, {seed = neap.tensor(1)})\n"
               "end\n"
               "running, waiting = endless(neap.neg), endless(neap.same)\n"
               "assert(not running:step(1))\n"
               "coroutine.wrap(function() local job <close> = endless(neap.neg); coroutine.yield() "
               "end)()\n"
               "late = setmetatable({}, {__gc = function() endless(neap.neg):step(1) end})\n"
               "return 42"));
        lua_close(L);
        assert_true(neap_context_memory_used(context) < 64 << 10);
    }
    neap_context_release(context);
}

/* Allocations succeed while `left` is not 0. */
typedef struct ration {
    long left;
    long live;
} ration;

static bool take(ration *r)
{
    if (r->left == 0) {
        return false;
    }
    r->left--;
    return true;
}

static void *allocate_for_lua(void *user, void *memory, size_t old_bytes, size_t bytes)
{
    if (bytes == 0) {
        free(memory);
        return NULL;
    }
    return (memory && bytes <= old_bytes) || take(user) ? realloc(memory, bytes) : NULL;
}

static void *allocate_for_neap(void *user, size_t bytes, size_t alignment)
{
    ration *r = user;
    if (!take(r)) {
        return NULL;
    }
    r->live++;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release_for_neap(void *user, void *memory, size_t bytes, size_t alignment)
{
    (void)bytes;
    (void)alignment;
    ((ration *)user)->live--;
    free(memory);
}

/* Whether opening the module and running the script need no more than `count` allocations. */
static bool manages_with(long count, bool rations_lua)
{
    ration lua = {.left = -1};
    ration engine = {.left = -1};
    neap_context *context = new_context(
        &(neap_allocator){sizeof(neap_allocator), &engine, allocate_for_neap, release_for_neap});
    lua_State *L = lua_newstate(allocate_for_lua, &lua);
    luaL_openlibs(L);
    assert_int_equal(luaL_loadstring(L, script), LUA_OK);

    (rations_lua ? &lua : &engine)->left = count;
    neap_status status = open_on(L, context, NULL);
    bool has_managed = status == NEAP_OK && lua_pcall(L, 0, 1, 0) == LUA_OK;
    if (has_managed) {
        assert_true(lua_tonumber(L, -1) == 42);
    } else if (status == NEAP_OK) {
        assert_non_null(strstr(lua_tostring(L, -1), "memory"));
    } else {
        assert_int_equal(status, NEAP_ERROR_MEMORY);
    }
    lua.left = -1;
    lua_close(L);
    neap_context_release(context);
    assert_int_equal(engine.live, 0);
    return has_managed;
}

static void running_out_of_memory_leaks_nothing(void **state)
{
    (void)state;
    for (int rations_lua = 0; rations_lua < 2; rations_lua++) {
        long count = 0;
        while (!manages_with(count, rations_lua)) {
            count++;
        }
        assert_true(count > 10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uses_the_hosts_context),
        cmocka_unit_test(opens_once),
        cmocka_unit_test(states_run_side_by_side),
        cmocka_unit_test(finalizers_may_run_while_the_state_closes),
        cmocka_unit_test(closing_the_state_ends_its_jobs),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
