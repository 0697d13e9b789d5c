#include "script.h"

#include <lauxlib.h>
#include <lualib.h>
#include <neap/lua.h>
#include <stdio.h>

/* What stays on Lua's stack. */
enum { MODULE = 1, KEPT, HOOKS };

/* A tensor for the script, or one field of each struct in an array. */
typedef struct view {
    const char *name;
    void *first;
    neap_spec spec;
    const int64_t *strides;
    bool read_only;
    neap_tensor *tensor;
} view;

static bool run_lua(script *s, int arguments, int results, neap_error *error)
{
    if (lua_pcall(s->L, arguments, results, 0) == LUA_OK) {
        return true;
    }
    const char *message = lua_tostring(s->L, -1);
    neap_error_set(error, NEAP_ERROR_CALLBACK, NULL, "%s", message ? message : "game.lua failed");
    lua_pop(s->L, 1);
    return false;
}

static neap_status load(script *s, neap_error *error)
{
    void *text;
    size_t bytes;
    neap_status status = neap_file_read(s->context, "game.lua", &text, &bytes, error);
    if (status != NEAP_OK) {
        return status;
    }
    if (luaL_loadbufferx(s->L, text, bytes, "@game.lua", "t") != LUA_OK) {
        status = neap_error_set(error, NEAP_ERROR_SYNTAX, NULL, "%s", lua_tostring(s->L, -1));
    } else {
        lua_pushvalue(s->L, MODULE);
        lua_pushvalue(s->L, KEPT);
        status = run_lua(s, 2, 1, error) ? NEAP_OK : NEAP_ERROR_CALLBACK;
    }
    if (status == NEAP_OK && !lua_istable(s->L, -1)) {
        status = neap_error_set(error, NEAP_ERROR_TYPE, NULL, "game.lua must return a table");
    }
    if (status == NEAP_OK) {
        lua_replace(s->L, HOOKS);
        s->has_complained = false;
    }
    lua_settop(s->L, HOOKS);
    neap_free(text);
    return status;
}

/* Nothing that reaches files, or loads code. */
static void open_libraries(lua_State *L)
{
    luaL_requiref(L, LUA_GNAME, luaopen_base, true);
    luaL_requiref(L, LUA_MATHLIBNAME, luaopen_math, true);
    luaL_requiref(L, LUA_STRLIBNAME, luaopen_string, true);
    luaL_requiref(L, LUA_TABLIBNAME, luaopen_table, true);
    lua_settop(L, 0);
    (void)luaL_dostring(L, "dofile, load, loadfile = nil");
}

neap_status script_open(script *s, const char *path, neap_error *error)
{
    s->files.path = path;
    neap_reader reader = folder_reader(&s->files);
    neap_context_options settings = {
        .size = sizeof settings, .memory_limit = 512 << 20, .reader = &reader};
    neap_status status = neap_context_create(&settings, &s->context, error);
    if (status != NEAP_OK) {
        return status;
    }
    s->L = luaL_newstate();
    neap_lua_options rules = {
        .size = sizeof rules, .context = s->context, .sandboxed = true, .time_limit_ms = 10000};
    status = neap_lua_open(s->L, &rules, error);
    if (status != NEAP_OK) {
        return status;
    }
    open_libraries(s->L);
    luaL_requiref(s->L, "neap", luaopen_neap, false);
    lua_newtable(s->L);
    lua_settop(s->L, HOOKS);
    return load(s, error);
}

void script_close(script *s)
{
    if (s->L) {
        lua_close(s->L);
    }
    neap_context_release(s->context);
}

void script_refresh(script *s)
{
    neap_error error;
    if (folder_has_changed(&s->files)) {
        (void)printf("%s\n", load(s, &error) == NEAP_OK ? "reloaded" : error.message);
    }
}

/* Adds the view to the table on top of the stack. */
static bool lend(script *s, view *v, neap_error *error)
{
    neap_wrap_options options = {
        .size = sizeof options, .strides = v->strides, .read_only = v->read_only};
    if (neap_tensor_wrap(s->context, &v->spec, v->first, &options, &v->tensor, error) ||
        neap_lua_push_tensor(s->L, v->tensor, error)) {
        return false;
    }
    lua_setfield(s->L, -2, v->name);
    return true;
}

static void call_hook(script *s, const char *name, view *views, size_t count)
{
    neap_error error;
    lua_pushstring(s->L, name);
    lua_rawget(s->L, HOOKS);
    lua_newtable(s->L);
    bool is_fine = true;
    for (size_t i = 0; is_fine && i < count; i++) {
        is_fine = lend(s, &views[i], &error);
    }
    if (!(is_fine && run_lua(s, 1, 0, &error)) && !s->has_complained) {
        (void)printf("%s\n", error.message);
        s->has_complained = true;
    }
    lua_settop(s->L, HOOKS);
    for (size_t i = 0; i < count; i++) {
        neap_lua_detach(s->L, views[i].tensor, NULL);
        neap_tensor_release(views[i].tensor);
    }
}

void script_update(script *s, world *w)
{
    static const int64_t in_sparks[] = {sizeof(spark), sizeof(float)};
    static const int64_t in_flies[] = {sizeof(fly), sizeof(float)};
    view views[] = {
        {"position", w->sparks->position, {NEAP_F32, 2, {SPARKS, 2}}, in_sparks},
        {"velocity", w->sparks->velocity, {NEAP_F32, 2, {SPARKS, 2}}, in_sparks},
        {"colour", w->sparks->colour, {NEAP_F32, 2, {SPARKS, 3}}, in_sparks},
        {"life", &w->sparks->life, {NEAP_F32, 2, {SPARKS, 1}}, in_sparks},
        {"fly_position", w->flies->position, {NEAP_F32, 2, {w->fly_count, 2}}, in_flies},
        {"fly_velocity", w->flies->velocity, {NEAP_F32, 2, {w->fly_count, 2}}, in_flies},
        {"fly_colour", w->flies->colour, {NEAP_F32, 2, {w->fly_count, 3}}, in_flies, true},
        {"lure", w->lure, {NEAP_F32, 1, {2}}, NULL, true}};
    call_hook(s, "update", views, sizeof views / sizeof *views);
}

void script_present(script *s, world *w, neap_tensor *screen)
{
    view views[] = {{"light", w->light, {NEAP_F32, 3, {HEIGHT, WIDTH, 3}}, NULL, true},
                    {"screen", neap_tensor_edit(screen), *neap_tensor_spec(screen)}};
    call_hook(s, "present", views, sizeof views / sizeof *views);
}
