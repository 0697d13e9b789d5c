/* g:compile() */
#include "advisories.h"
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "names.h"
#include <math.h>

enum {
    CONTEXT,
    DEVICE,
    FUSION,
    THREADS,
    REPLAN,
    BUDGET,
    ON_ADVISORY,
    CHECK_FINITE,
    TAPS,
    FALLBACK
};

static const char *const option_names[] = {"context", "device",    "fusion",      "threads",
                                           "replan",  "budget_ms", "on_advisory", "check_finite",
                                           "taps",    "fallback",  NULL};

static double optional_budget(lua_State *L, int index)
{
    if (lua_isnil(L, index)) {
        return 0;
    }
    double budget = npl_check_number(L, index, "option 'budget_ms'");
    if (!(budget > 0) || isinf(budget)) {
        npl_fail_kind(L, index, "option 'budget_ms'", "finite and above 0");
    }
    return budget;
}

/* From a name or a list of them. The strings move to the stack, where no callback can drop them. */
static void read_taps(npl_arguments *args, int index, neap_compile_options *options)
{
    lua_State *L = args->L;
    bool is_one = lua_type(L, index) == LUA_TSTRING;
    size_t count = is_one ? 1 : lua_isnil(L, index) ? 0 : npl_check_list(L, index, "option 'taps'");
    npl_make_room(L, count);
    const char **taps = npl_scratch(args, count, sizeof *taps);
    for (size_t i = 0; i < count; i++) {
        if (!is_one) {
            lua_rawgeti(L, index, (lua_Integer)i + 1);
        }
        taps[i] = npl_check_text(L, is_one ? index : -1, "a tap's name");
    }
    options->taps = taps;
    options->tap_count = count;
}

static neap_compile_options read_options(npl_arguments *args, const neap_graph *graph, int first)
{
    lua_State *L = args->L;
    const npl_module *m = args->module;
    neap_compile_options options = {
        .size = sizeof options,
        .context = lua_isnil(L, first + CONTEXT)
                       ? neap_graph_context(graph)
                       : npl_check(L, m, first + CONTEXT, NPL_CONTEXT, "option 'context'"),
        .device = npl_optional_text(L, first + DEVICE, "option 'device'"),
        .fusion = npl_optional_fusion(L, first + FUSION),
        .threads = npl_optional_count(L, first + THREADS, "option 'threads'"),
        .replan = npl_optional_switch(L, first + REPLAN, "option 'replan'"),
        .fallback = npl_optional_switch(L, first + FALLBACK, "option 'fallback'"),
        .budget_ms = optional_budget(L, first + BUDGET),
        .check_finite =
            npl_optional_switch(L, first + CHECK_FINITE, "option 'check_finite'") == NEAP_ON};
    npl_allow_device(L, m, options.device);
    read_taps(args, first + TAPS, &options);
    return options;
}

int npl_compile(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    npl_collect(L, m, m->context);
    int first = npl_spread_options(L, 2, option_names);
    npl_object *object = npl_new(L, m, NPL_PIPELINE);
    int result = lua_gettop(L);
    lua_Integer handler = npl_keep_handler(L, m, result, first + ON_ADVISORY);

    neap_graph *graph = npl_check(L, m, 1, NPL_GRAPH, NPL_SELF);
    npl_label_variables(L, m, graph);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    neap_compile_options options = read_options(&args, graph, first);
    neap_error error;
    neap_pipeline *pipeline;
    size_t before = neap_context_memory_used(options.context);
    npl_try(L, npl_listen(m, handler, &options, &error), &error);
    npl_call call = npl_begin_call(L, m);
    neap_status status = neap_pipeline_create(graph, &options, &pipeline, &error);
    npl_end_call(call);
    npl_arguments_end(m);
    if (status != NEAP_OK && options.advisory_release) {
        options.advisory_release(options.advisory_user);
    }
    if (npl_must_repeat(L, m, options.context, status, &error)) {
        return npl_repeat(L, m, 2);
    }
    npl_adopt(L, m, object, pipeline, npl_growth(options.context, before));
    lua_pushvalue(L, result);
    return 1;
}
