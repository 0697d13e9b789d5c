/* Making contexts, and describing them. */
#include "binding.h"
#include "check.h"
#include "collector.h"
#include "errors.h"

/* The stacks of a context's threads are not its own allocations, but they are worth collecting. */
enum { THREAD_WEIGHT = 1 << 20 };

/* In the order of the fields of neap_limits. */
enum { LIMIT_COUNT = 9 };
static const char *const limit_names[LIMIT_COUNT + 1] = {
    "nodes",         "yaml_bytes",   "yaml_nesting", "yaml_values", "expression_nesting",
    "graph_nesting", "image_pixels", "plans",        "packed_bytes"};

static size_t *limit_at(neap_limits *limits, int index)
{
    size_t *const fields[LIMIT_COUNT] = {&limits->nodes,
                                         &limits->yaml_bytes,
                                         &limits->yaml_nesting,
                                         &limits->yaml_values,
                                         &limits->expression_nesting,
                                         &limits->graph_nesting,
                                         &limits->image_pixels,
                                         &limits->plans,
                                         &limits->packed_bytes};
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

static neap_tuning read_tuning(lua_State *L, int index)
{
    enum { DEPTH, BLOCK, CYCLES };
    static const char *const names[] = {"depth_bytes", "block_bytes", "thread_cycles", NULL};
    int first = npl_spread_options(L, index, names);
    return (neap_tuning){.size = sizeof(neap_tuning),
                         .depth_bytes = optional_size(L, first + DEPTH, names[DEPTH]),
                         .block_bytes = optional_size(L, first + BLOCK, names[BLOCK]),
                         .thread_cycles = optional_size(L, first + CYCLES, names[CYCLES])};
}

static const char *optional_tuning_file(lua_State *L, int index)
{
    bool is_off = lua_isboolean(L, index) && !lua_toboolean(L, index);
    return is_off ? "off" : npl_optional_text(L, index, "option 'tuning_file'");
}

static int create(lua_State *L)
{
    enum {
        THREADS,
        ISA,
        JIT,
        FUSION,
        DEVICE,
        MEMORY,
        ARENA,
        FLUSH,
        NO_ENVIRONMENT,
        LIMITS,
        TUNING,
        TUNING_FILE
    };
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
                                        "tuning",
                                        "tuning_file",
                                        NULL};
    npl_module *m = npl_enter(L);
    npl_refuse_in_sandbox(L, m, "make a context");
    npl_take_arguments(L, 1);
    int first = npl_spread_options(L, 1, names);
    neap_limits limits = read_limits(L, first + LIMITS);
    neap_tuning tuning = read_tuning(L, first + TUNING);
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
        .limits = &limits,
        .tuning = &tuning,
        .tuning_file = optional_tuning_file(L, first + TUNING_FILE),
        .operations = m->context};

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

static void set_tuning(lua_State *L, const neap_tuning_info *tuning, bool shows_path)
{
    lua_newtable(L);
    npl_set_count(L, "depth_bytes", tuning->values->depth_bytes);
    npl_set_count(L, "block_bytes", tuning->values->block_bytes);
    npl_set_count(L, "thread_cycles", tuning->values->thread_cycles);
    lua_setfield(L, -2, "tuning");
    npl_set_text(L, "tuning_file", shows_path && tuning->loaded ? tuning->path : NULL);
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
    npl_set_flag(L, "sandboxed", info->sandboxed);
    if (info->time_limit_ms > 0) {
        npl_set_number(L, "time_limit_ms", info->time_limit_ms);
    }
    set_limits(L, *info->limits);
    set_tuning(L, neap_context_tuning(context), !info->sandboxed);
    set_machine(L, info);
    return 1;
}

static int describe_cache(lua_State *L)
{
    npl_take_arguments(L, 1);
    neap_error error;
    neap_cache_stats stats = {.size = sizeof stats};
    npl_try(L, neap_cache_describe(npl_hold_context(L, npl_enter(L), 1), &stats, &error), &error);
    lua_newtable(L);
    npl_set_count(L, "hits", stats.hits);
    npl_set_count(L, "misses", stats.misses);
    npl_set_count(L, "evictions", stats.evictions);
    npl_set_count(L, "entries", stats.entries);
    npl_set_count(L, "bytes", stats.bytes);
    npl_set_count(L, "bytes_in_use", stats.bytes_in_use);
    npl_set_count(L, "limit", stats.limit);
    return 1;
}

static int clear_cache(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_refuse_in_sandbox(L, m, "clear the cache");
    npl_take_arguments(L, 1);
    neap_cache_clear(npl_hold_context(L, m, 1));
    return 0;
}

const luaL_Reg npl_context_functions[] = {
    {"context", create},           {"info", describe},
    {"devices", npl_list_devices}, {"cache_stats", describe_cache},
    {"clear_cache", clear_cache},  {0}};

/* The methods are those functions, but for the first. */
const npl_class npl_context_class = {NPL_CONTEXT, &npl_context_functions[1], NULL, NULL};
