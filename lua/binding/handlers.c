/* on_advisory, of pipelines and of the module. */
#include "advisories.h"
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "errors.h"

/* Their addresses are the registry's keys for the module's handler, for a weak table of the
 * pipelines that have one, by number, and for a list of {handler, advisory}. */
static const char handler_key = 0, pipelines_key = 0, queue_key = 0;

/* The engine's user pointer. A host may keep the pipeline for longer than the state. */
typedef struct listener {
    npl_gate *gate;
    lua_Integer number;
} listener;

typedef struct notice {
    const listener *to;
    const neap_advisory *advisory;
} notice;

static void push_registry_table(lua_State *L, const char *key, const char *weakness)
{
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) != LUA_TNIL) {
        return;
    }
    lua_pop(L, 1);
    lua_newtable(L);
    lua_newtable(L);
    npl_set_text(L, "__mode", weakness);
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, key);
}

static void check_handler(lua_State *L, int index)
{
    if (!lua_isnil(L, index) && !lua_isfunction(L, index)) {
        npl_fail_kind(L, index, "on_advisory", "a function");
    }
}

int npl_set_handler(lua_State *L)
{
    npl_enter(L)->has_advice = true;
    npl_take_arguments(L, 1);
    check_handler(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &handler_key);
    return 0;
}

lua_Integer npl_keep_handler(lua_State *L, npl_module *m, int pipeline, int handler)
{
    check_handler(L, handler);
    if (lua_isnil(L, handler)) {
        lua_rawgetp(L, LUA_REGISTRYINDEX, &handler_key);
        lua_replace(L, handler);
    }
    if (lua_isnil(L, handler)) {
        return 0;
    }
    lua_pushvalue(L, handler);
    lua_setiuservalue(L, pipeline, 1);
    push_registry_table(L, &pipelines_key, "v");
    lua_pushvalue(L, pipeline);
    lua_Integer number = ++m->handler_count;
    lua_rawseti(L, -2, number);
    lua_pop(L, 1);
    return number;
}

static int queue_protected(lua_State *L)
{
    const notice *news = lua_touserdata(L, 1);
    push_registry_table(L, &pipelines_key, "v");
    if (lua_rawgeti(L, -1, news->to->number) == LUA_TNIL) {
        return 0;
    }
    int pipeline = lua_gettop(L);
    push_registry_table(L, &queue_key, NULL);
    lua_createtable(L, 2, 0);
    lua_getiuservalue(L, pipeline, 1);
    lua_rawseti(L, -2, 1);
    npl_push_advisory(L, news->advisory, pipeline);
    lua_rawseti(L, -2, 2);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    npl_find_module(L)->has_advice = true;
    return 0;
}

/* On another thread, or without memory, it is left for p:advisories() to find. */
static void queue(void *user, const neap_advisory *advisory)
{
    const listener *to = user;
    (void)npl_call_back(to->gate, queue_protected, &(notice){to, advisory}, NULL);
}

static void release_listener(void *user)
{
    npl_release_gate(((listener *)user)->gate);
    neap_free(user);
}

neap_status npl_listen(npl_module *m, lua_Integer number, neap_compile_options *options,
                       neap_error *error)
{
    if (number == 0) {
        return NEAP_OK;
    }
    neap_status status =
        neap_allocate(m->context, sizeof(listener), &options->advisory_user, error);
    if (status == NEAP_OK) {
        *(listener *)options->advisory_user = (listener){npl_retain_gate(m->gate), number};
        options->on_advisory = queue;
        options->advisory_release = release_listener;
    }
    return status;
}

/* Pushes the first entry of the queue, and takes it out. */
static bool take_queued(lua_State *L)
{
    push_registry_table(L, &queue_key, NULL);
    lua_Integer count = (lua_Integer)lua_rawlen(L, -1);
    lua_rawgeti(L, -1, 1);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(L, -2, i + 1);
        lua_rawseti(L, -3, i);
    }
    return count > 0;
}

/* Calls one handler, and returns whether there may be more to do. */
static int deliver_one(lua_State *L)
{
    if (take_queued(L)) {
        lua_rawgeti(L, -1, 1);
        lua_rawgeti(L, -2, 2);
    } else if (lua_rawgetp(L, LUA_REGISTRYINDEX, &handler_key) != LUA_TNIL) {
        int handler = lua_gettop(L);
        if (!npl_push_new_loop_advisory(L, npl_find_module(L))) {
            return 0;
        }
        lua_pushvalue(L, handler);
        lua_insert(L, -2);
    } else {
        return 0;
    }
    lua_call(L, 1, 0);
    lua_pushboolean(L, true);
    return 1;
}

void npl_call_handlers(lua_State *L, npl_module *m)
{
    if (m->caller || m->is_delivering) {
        return;
    }
    npl_make_room(L, 1);
    while (m->has_advice) {
        lua_pushcfunction(L, deliver_one);
        m->is_delivering = true;
        int result = lua_pcall(L, 0, 1, 0);
        m->is_delivering = false;
        if (result != LUA_OK) {
            lua_error(L);
        }
        m->has_advice = lua_toboolean(L, -1);
        lua_pop(L, 1);
    }
}
