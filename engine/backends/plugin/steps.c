/* A chain as a step. */
#include "backends/plugin/plugin.h"

#include "base/error.h"

typedef struct kernel {
    const neap_backend *plugin;
    void *handle;
} kernel;

typedef struct bound_view {
    neap_buffer *buffer;
    np_place place;
} bound_view;

typedef struct chain_step {
    const np_device *device;
    void *kernel;
    const neap_primitive *chain;
    size_t count;
    NP_LIST(bound_view) views;
} chain_step;

static void run(const void *state, const np_task *task)
{
    const chain_step *s = state;
    const neap_backend *plugin = np_plugin_of(s->device);
    for (size_t i = 0; i < s->views.count; i++) {
        *s->views.items[i].buffer = np_device_buffer(task, s->views.items[i].place);
    }
    neap_error said;
    neap_status status = plugin->run(plugin->user, s->kernel, s->chain, s->count, np_blank(&said));
    if (status != NEAP_OK) {
        np_callback_outcome(s->device->about.name, s->chain->name, status, &said,
                            task->fault->error);
        np_error_place(task->fault->error, s->chain->site);
    }
    np_task_check(task, status);
}

static void release_kernel(void *object)
{
    const kernel *k = object;
    if (k->plugin->release_kernel) {
        k->plugin->release_kernel(k->plugin->user, k->handle);
    }
}

/* A range first comes here at its greatest sizes, and that kernel serves all of them. */
static void *kernel_for(np_sink *sink, const chain_step *s, const np_stage *stage)
{
    const neap_backend *plugin = np_plugin_of(s->device);
    const struct {
        char tag[4];
        int slot;
    } key = {"ker", stage->result.buffer->slot};
    kernel *k = np_table_get(&sink->compiled, &key, sizeof key);
    if (!k && plugin->compile) {
        k = np_region_copy(sink->lasting, &(kernel){plugin}, sizeof *k);
        neap_error said;
        neap_status status =
            plugin->compile(plugin->user, s->chain, s->count, &k->handle, np_blank(&said));
        np_check(sink->trap, np_callback_outcome(s->device->about.name, "compiling", status, &said,
                                                 sink->trap->error));
        sink->target->device->builds++;
        np_region_defer(sink->lasting, release_kernel, k);
        *np_table_place(&sink->compiled, sink->lasting, &key, sizeof key) = k;
    }
    return k ? k->handle : NULL;
}

static void compile(np_sink *sink, const np_group *group)
{
    const np_stage *stage = group->stages[0];
    const size_t count = np_link_count(stage->details_size);
    neap_primitive *chain =
        np_describe_chain(sink->keep, NULL, stage->details, count, stage->operands);
    chain_step *s = NP_NEW(sink->keep, chain_step, 1);
    *s = (chain_step){sink->target->device, NULL, chain, count};
    s->kernel = kernel_for(sink, s, stage);
    const np_access *operand = stage->operands;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < chain[i].operand_count; k++) {
            neap_view *view = (neap_view *)&chain[i].operands[k];
            if (!view->is_passed) {
                const bound_view bound = {&view->buffer, np_sink_read(sink, operand++)};
                NP_PUSH(sink->keep, &s->views, bound);
            }
        }
    }
    const bound_view result = {&chain[count - 1].result.buffer,
                               np_sink_write(sink, &stage->result)};
    NP_PUSH(sink->keep, &s->views, result);
    np_sink_add(sink, &(np_step){run, s, .task_count = 1, .ordered = true, .kernel = chain->name});
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive, (void)operand, (void)access;
    return true;
}

const np_backend np_plugin_backend = {.refusal = np_plugin_refusal,
                                      .gather = np_plugin_gather,
                                      .takes_strides = takes_strides,
                                      .compile = compile};
