#include "api/pipeline.h"

#include "compile/digest.h"

#include <string.h>

static neap_status read_options(neap_graph *graph, const neap_compile_options *given,
                                neap_compile_options *options, np_device_choice *choice,
                                neap_error *error)
{
    neap_status status =
        np_options_read(given, options, sizeof *options, "neap_compile_options", error);
    if (status != NEAP_OK) {
        return status;
    }
    if (options->threads < 0 || (unsigned)options->fusion > NEAP_FUSION_OFF ||
        (unsigned)options->replan > NEAP_OFF) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the option '%s' has a bad value",
                              options->threads < 0                   ? "threads"
                              : (unsigned)options->replan > NEAP_OFF ? "replan"
                                                                     : "fusion");
    }
    if ((unsigned)options->fallback > NEAP_OFF) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "the option 'fallback' has a bad value");
    }
    if (!(options->budget_ms >= 0)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "the option 'budget_ms' must be 0 or more");
    }
    if (graph->ports[NEAP_OUTPUTS].count == 0 && graph->ports[NEAP_STATES].count == 0) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT,
                              &(neap_site){.file = neap_graph_file(graph, 0)},
                              "the graph has no outputs");
    }
    options->context = options->context ? options->context : graph->context;
    const neap_context_info *info = &options->context->info;
    options->fusion = options->fusion ? options->fusion : info->fusion;
    if (options->threads == 0 || options->threads > info->threads) {
        options->threads = info->threads;
    }
    const char *names = options->device && options->device[0] ? options->device : info->device;
    return np_choose_devices(options->context, names, choice, error);
}

static size_t staged_ports(const neap_pipeline *p)
{
    return p->recipe.ports[NEAP_INPUTS].count + p->recipe.ports[NEAP_OUTPUTS].count;
}

typedef struct making {
    neap_pipeline *pipeline;
    np_device_choice choice;
} making;

static np_block *add_block(np_region *region, np_device *device)
{
    np_block *block = np_region_copy(region, &(np_block){device}, sizeof *block);
    np_block_hold(block, region);
    return block;
}

static void add_devices(neap_pipeline *p, const np_device_choice *choice)
{
    np_target *targets = NP_NEW(&p->region, np_target, choice->count);
    for (int i = 0; i < choice->count; i++) {
        np_device *device = choice->devices[i];
        np_check(p->region.trap, np_device_open(device, p->region.trap->error));
        targets[i] = (np_target){device, device->backend, add_block(&p->region, device),
                                 add_block(&p->region, device->staging)};
    }
    p->recipe.devices = targets;
    p->recipe.device_count = choice->count;
}

static void freeze_graph(void *argument)
{
    const making *m = argument;
    neap_pipeline *p = m->pipeline;
    np_recipe *recipe = &p->recipe;
    add_devices(p, &m->choice);
    np_recipe_freeze(recipe, p->graph, &p->region);
    np_cells_init(&p->cells, recipe, &p->region);
    np_facts_init(&p->facts, recipe, &p->region);
    for (size_t i = 0; i < p->graph->silences.count; i++) {
        NP_PUSH(&p->region, &p->silences, p->graph->silences.items[i]);
    }
    for (size_t i = 0; i < p->graph->labels.count; i++) {
        NP_PUSH(&p->region, &p->labels, p->graph->labels.items[i]);
    }
    p->specs = NP_NEW(&p->region, neap_spec, recipe->ports[NEAP_INPUTS].count);
    p->wanted.least = NP_NEW(&p->region, neap_spec, recipe->ports[NEAP_INPUTS].count);
    p->wanted.most = NP_NEW(&p->region, neap_spec, recipe->ports[NEAP_INPUTS].count);
    p->digest = np_recipe_digest(recipe, &p->region);
    p->staging = NP_NEW(&p->region, np_staging_room, staged_ports(p));
    p->is_new = NP_NEW(&p->region, bool, recipe->ports[NEAP_OUTPUTS].count);
    p->is_lone = NP_NEW(&p->region, bool, recipe->ports[NEAP_OUTPUTS].count);
    p->spans = NP_NEW(&p->region, np_tensor_span, staged_ports(p));
    np_params_init(&p->params, &p->region, &recipe->ports[NEAP_PARAMS]);
}

neap_status neap_pipeline_create(neap_graph *graph, const neap_compile_options *given,
                                 neap_pipeline **pipeline, neap_error *error)
{
    neap_compile_options options;
    void *memory = NULL;
    making m = {0};
    neap_status status = read_options(graph, given, &options, &m.choice, error);
    if (status == NEAP_OK) {
        status = np_heap_allocate(options.context->heap, sizeof **pipeline, &memory, error);
    }
    if (status != NEAP_OK) {
        return status;
    }
    neap_pipeline *p = m.pipeline = memset(memory, 0, sizeof *p);
    np_trap trap = {.error = error, .deadline = np_context_deadline(options.context)};
    atomic_init(&p->references, 1);
    atomic_flag_clear(&p->busy);
    p->graph = neap_graph_retain(graph);
    p->region = (np_region){.heap = options.context->heap, .trap = &trap};
    p->recipe = (np_recipe){.context = neap_context_retain(options.context),
                            .fusion = options.fusion,
                            .threads = options.threads,
                            .dump = options.dump,
                            .dump_user = options.dump_user,
                            .check_finite = options.check_finite,
                            .forbids_fallback = options.fallback == NEAP_OFF,
                            .taps = options.taps,
                            .tap_count = options.tap_count};
    p->context = options.context;
    p->advice.region.heap = options.context->heap;
    p->options = options;
    p->options.size = sizeof options;
    p->options.device = np_choice_text(&m.choice, p->device_names);
    status = np_protect(&trap, freeze_graph, &m);
    p->region.trap = NULL;
    if (status != NEAP_OK) {
        p->options.advisory_release = NULL;
        neap_pipeline_release(p);
        return status;
    }
    *pipeline = p;
    return NEAP_OK;
}

neap_pipeline *neap_pipeline_retain(neap_pipeline *pipeline)
{
    atomic_fetch_add(&pipeline->references, 1);
    return pipeline;
}

static void destroy(neap_pipeline *pipeline)
{
    for (np_plan *plan = pipeline->plans, *next; plan; plan = next) {
        next = plan->next;
        np_plan_free(plan);
    }
    neap_context *context = pipeline->recipe.context;
    neap_graph_release(pipeline->graph);
    neap_free(pipeline->arena);
    for (size_t port = 0; pipeline->staging && port < staged_ports(pipeline); port++) {
        neap_free(pipeline->staging[port].memory);
    }
    np_cells_free(&pipeline->cells);
    np_region_free(&pipeline->region);
    np_region_free(&pipeline->advice.region);
    neap_free(pipeline->step_ends);
    if (pipeline->options.advisory_release) {
        pipeline->options.advisory_release(pipeline->options.advisory_user);
    }
    neap_free(pipeline);
    neap_context_release(context);
}

void neap_pipeline_release(neap_pipeline *pipeline)
{
    if (!pipeline || atomic_fetch_sub(&pipeline->references, 1) != 1) {
        return;
    }
    if (np_pipeline_enter(pipeline, NULL) == NEAP_OK) {
        destroy(pipeline);
    } else {
        pipeline->is_doomed = true;
    }
}

neap_context *neap_pipeline_context(const neap_pipeline *pipeline)
{
    return pipeline->context;
}

size_t neap_pipeline_port_count(const neap_pipeline *pipeline, neap_port_kind kind)
{
    return (unsigned)kind < NP_PORT_KINDS ? pipeline->recipe.ports[kind].count : 0;
}

const neap_port *neap_pipeline_port(const neap_pipeline *pipeline, neap_port_kind kind,
                                    size_t index)
{
    return index < neap_pipeline_port_count(pipeline, kind)
               ? pipeline->recipe.ports[kind].items[index]
               : NULL;
}

neap_status neap_pipeline_find(const neap_pipeline *pipeline, neap_port_kind kind, const char *name,
                               size_t *index, neap_error *error)
{
    if ((unsigned)kind >= NP_PORT_KINDS || !name) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "a port needs a kind and a name");
    }
    np_pipeline_visit((neap_pipeline *)pipeline);
    neap_status status = np_port_find(&pipeline->recipe.ports[kind], kind, name, index, error);
    np_pipeline_end_visit((neap_pipeline *)pipeline);
    return status;
}

neap_status np_pipeline_enter(neap_pipeline *pipeline, neap_error *error)
{
    if (atomic_flag_test_and_set_explicit(&pipeline->busy, memory_order_acquire)) {
        return neap_error_set(error, NEAP_ERROR_BUSY, NULL,
                              "the pipeline is running, or has a job that has not ended; finish "
                              "that first, or compile one for each thread that runs it");
    }
    return NEAP_OK;
}

void np_pipeline_leave(neap_pipeline *pipeline)
{
    if (pipeline->is_doomed) {
        destroy(pipeline);
    } else {
        atomic_flag_clear_explicit(&pipeline->busy, memory_order_release);
    }
}
