#include "base/context.h"

#include "base/settings.h"
#include <string.h>

static neap_status create_heap(const neap_context_options *options, size_t limit, np_heap **heap,
                               neap_error *error)
{
    neap_allocator host;
    neap_status status =
        np_options_read(options->allocator, &host, sizeof host, "neap_allocator", error);
    if (status != NEAP_OK) {
        return status;
    }
    if (options->allocator && (!host.allocate || !host.release)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "an allocator needs both 'allocate' and 'release'");
    }
    return np_heap_create(&host, limit, heap, error);
}

static void describe_machine(neap_context *context)
{
    neap_context_info *info = &context->info;
    size_t count = 0;
    for (nk_isa isa = 0; isa < NK_ISA_COUNT; isa++) {
        if (context->cpu.runs[isa]) {
            context->isa_names[count++] = nk_isa_name(isa);
        }
    }
    info->limits = &context->limits;
    info->cpu_name = context->cpu.name;
    info->cpu_features = context->cpu.features;
    info->isas = context->isa_names;
    info->usable_cores = context->cpu.usable_cores;
    memcpy(info->cache_bytes, context->cpu.cache_bytes, sizeof info->cache_bytes);
}

/* Moves the draft into its own heap, with a copy of the folder's name after it. */
static neap_status settle(const neap_context *draft, const char *jit_dump_folder,
                          neap_context **context, neap_error *error)
{
    size_t folder_bytes = jit_dump_folder ? strlen(jit_dump_folder) + 1 : 0;
    void *memory;
    neap_status status =
        np_heap_allocate(draft->heap, sizeof *draft + folder_bytes, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    *context = memcpy(memory, draft, sizeof *draft);
    if (jit_dump_folder) {
        (*context)->jit_dump_folder = memcpy(*context + 1, jit_dump_folder, folder_bytes);
    }
    describe_machine(*context);
    return NEAP_OK;
}

neap_status neap_context_create(const neap_context_options *options, neap_context **context,
                                neap_error *error)
{
    if (!context) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "there is no place for the context");
    }
    *context = NULL;
    neap_context_options ours;
    neap_context draft = {.references = 1};
    neap_status status =
        np_options_read(options, &ours, sizeof ours, "neap_context_options", error);
    if (status == NEAP_OK) {
        np_cpu_detect(&draft.cpu);
        status = np_settings_choose(&draft, &ours, error);
    }
    if (status == NEAP_OK) {
        status = create_heap(&ours, draft.info.memory_limit, &draft.heap, error);
    }
    if (status == NEAP_OK) {
        status = np_pool_create(draft.heap, draft.info.threads, draft.info.flush_denormals,
                                &draft.pool, error);
    }
    if (status == NEAP_OK) {
        status = settle(&draft, np_settings_variable(&ours, "NEAP_JIT_DUMP"), context, error);
    }
    if (status != NEAP_OK) {
        np_pool_destroy(draft.pool);
        np_heap_release(draft.heap);
    }
    return status;
}

neap_context *neap_context_retain(neap_context *context)
{
    if (context) {
        atomic_fetch_add_explicit(&context->references, 1, memory_order_relaxed);
    }
    return context;
}

void neap_context_release(neap_context *context)
{
    if (context && atomic_fetch_sub_explicit(&context->references, 1, memory_order_acq_rel) == 1) {
        np_pool_destroy(context->pool);
        np_heap_release(context->heap);
        neap_free(context);
    }
}

const neap_context_info *neap_context_describe(const neap_context *context)
{
    return &context->info;
}

size_t neap_context_memory_used(const neap_context *context)
{
    return np_heap_used(context->heap);
}

neap_status neap_allocate(neap_context *context, size_t bytes, void **memory, neap_error *error)
{
    if (!context || !memory) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "allocating needs a context and a place for the result");
    }
    return np_heap_allocate(context->heap, bytes, memory, error);
}
