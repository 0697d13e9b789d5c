/* Making contexts, and describing them. */
#include "binding.h"
#include "check.h"
#include "collector.h"
#include "errors.h"

/* The stacks of a context's threads are not its own allocations, but they are worth collecting. */
enum { THREAD_WEIGHT = 1 << 20 };

/* In the order of the fields of neap_limits. */
enum { LIMIT_COUNT = 8 };
static const char *const limit_names[LIMIT_COUNT + 1] = {
    "nodes",         "yaml_bytes",   "yaml_nesting", "yaml_values", "expression_nesting",
    "graph_nesting", "image_pixels", "plans"};

static size_t *limit_at(neap_limits *limits, int index)
{
    size_t *const fields[LIMIT_COUNT] = {&limits->nodes,
                                         &limits->yaml_bytes,
                                         &limits->yaml_nesting,
                                         &limits->yaml_values,
                                         &limits->expression_nesting,
                                         &limits->graph_nesting,
                                         &limits->image_pixels,
                                         &limits->plans};
    return fields[index];
}

/* A positive integer, or text such as "512M". 0 for nil. */
static size_t optional_size(lua_State *L, int index, const char *name)
{
    if (lua_isnil(L, index)) {
        return 0;
    }
    if (lua_type(L, index) == LUA_TSTRING) {
        size_t size;
        const char *text = npl_check_text(L, index, name);
        if (!neap_size_parse(text, &size) || size == 0) {
            npl_fail(L, "%s must be a size such as 4096 or '512M', not '%s'", name, text);
        }
        return size;
    }
    int64_t size = npl_check_integer(L, index, name);
    if (size < 1) {
        npl_fail_kind(L, index, name, "at least 1");
    }
    return (size_t)size;
}

static neap_limits read_limits(lua_State *L, int index)
{
    neap_limits limits = {.size = sizeof limits};
    int first = npl_spread_options(L, index, limit_names);
    for (int i = 0; i < LIMIT_COUNT; i++) {
        *limit_at(&limits, i) = optional_size(L, first + i, limit_names[i]);
    }
    return limits;
}

static int create(lua_State *L)
{
    enum { THREADS, ISA, JIT, FUSION, DEVICE, MEMORY, ARENA, FLUSH, NO_ENVIRONMENT, LIMITS };
    static const char *const names[] = {"threads",
                                        "isa",
                                        "jit",
                                        "fusion",
                                        "device",
                                        "memory_limit",
                                        "arena",
                                        "flush_denormals",
                                        "ignore_environment",
                                        "limits",
                                        NULL};
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 1);
    int first = npl_spread_options(L, 1, names);
    neap_limits limits = read_limits(L, first + LIMITS);
    neap_context_options options = {
        .size = sizeof options,
        .threads = npl_optional_count(L, first + THREADS, "option 'threads'"),
        .isa = npl_optional_text(L, first + ISA, "option 'isa'"),
        .jit = npl_optional_switch(L, first + JIT, "option 'jit'"),
        .fusion = npl_optional_fusion(L, first + FUSION),
        .device = npl_optional_text(L, first + DEVICE, "option 'device'"),
        .memory_limit = optional_size(L, first + MEMORY, "option 'memory_limit'"),
        .arena = npl_optional_switch(L, first + ARENA, "option 'arena'"),
        .flush_denormals =
            npl_optional_switch(L, first + FLUSH, "option 'flush_denormals'") == NEAP_ON,
        .ignore_environment = npl_optional_switch(L, first + NO_ENVIRONMENT,
                                                  "option 'ignore_environment'") == NEAP_ON,
        .limits = &limits};

    npl_collect(L, m, m->context);
    npl_object *object = npl_new(L, m, NPL_CONTEXT);
    neap_error error;
    neap_context *context;
    npl_try(L, neap_context_create(&options, &context, &error), &error);
    npl_adopt(L, m, object, context,
              (size_t)neap_context_describe(context)->threads * THREAD_WEIGHT);
    return 1;
}

static void set_machine(lua_State *L, const neap_context_info *info)
{
    npl_set_text(L, "cpu_name", info->cpu_name);
    npl_set_text(L, "cpu_features", info->cpu_features);
    npl_set_count(L, "usable_cores", (uint64_t)info->usable_cores);
    lua_newtable(L);
    for (int i = 0; info->isas[i]; i++) {
        lua_pushstring(L, info->isas[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "isas");
    lua_newtable(L);
    for (int level = 1; level <= 3; level++) {
        lua_pushinteger(L, (lua_Integer)info->cache_bytes[level - 1]);
        lua_rawseti(L, -2, level);
    }
    lua_setfield(L, -2, "cache_bytes");
}

static void set_limits(lua_State *L, neap_limits limits)
{
    lua_newtable(L);
    for (int i = 0; i < LIMIT_COUNT; i++) {
        npl_set_count(L, limit_names[i], *limit_at(&limits, i));
    }
    lua_setfield(L, -2, "limits");
}

static int describe(lua_State *L)
{
    npl_take_arguments(L, 1);
    const neap_context *context = npl_hold_context(L, npl_enter(L), 1);
    const neap_context_info *info = neap_context_describe(context);
    lua_newtable(L);
    npl_set_text(L, "version", neap_version());
    npl_set_text(L, "isa", info->isa);
    npl_set_count(L, "threads", (uint64_t)info->threads);
    npl_set_flag(L, "jit", info->jit);
    npl_set_text(L, "fusion", neap_fusion_name(info->fusion));
    npl_set_text(L, "device", info->device);
    npl_set_count(L, "memory_limit", info->memory_limit);
    npl_set_count(L, "memory_used", neap_context_memory_used(context));
    npl_set_flag(L, "arena", info->arena);
    npl_set_flag(L, "flush_denormals", info->flush_denormals);
    set_limits(L, *info->limits);
    set_machine(L, info);
    return 1;
}

const luaL_Reg npl_context_functions[] = {{"context", create}, {"info", describe}, {0}};

static const luaL_Reg methods[] = {{"info", describe}, {0}};

const npl_class npl_context_class = {NPL_CONTEXT, methods, NULL, NULL};
