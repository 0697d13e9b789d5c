#include "base/context.h"

#include "base/cache.h"
#include "base/devices.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/text.h"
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

/* Copies one of the structs of <neap/host.h>, unless it is NULL, and checks its main function. */
#define READ_SERVICE(given, ours, type, function, error) \
    read_service(given, ours, sizeof(type), #type, offsetof(type, function), #function, error)

static neap_status read_service(const void *given, void *ours, size_t size, const char *what,
                                size_t function_at, const char *function, neap_error *error)
{
    if (!given) {
        return NEAP_OK;
    }
    neap_status status = np_options_read(given, ours, size, what, error);
    void (*address)(void);
    memcpy(&address, (char *)ours + function_at, sizeof address);
    if (status == NEAP_OK && !address) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "%s needs '%s'", what, function);
    }
    return status;
}

static neap_status create_parts(neap_context *draft, const neap_context_options *options,
                                neap_error *error)
{
    const neap_context_info *info = &draft->info;
    neap_scheduler scheduler = {0};
    neap_status status =
        READ_SERVICE(options->scheduler, &scheduler, neap_scheduler, submit, error);
    status =
        status ? status : READ_SERVICE(options->reader, &draft->reader, neap_reader, read, error);
    status = status ? status : READ_SERVICE(options->log, &draft->log, neap_log, write, error);
    draft->info.has_reader = draft->reader.read != NULL;
    status = status ? status : create_heap(options, info->memory_limit, &draft->heap, error);
    status = status
                 ? status
                 : np_cache_create(draft->heap, draft->limits.packed_bytes, &draft->cache, error);
    status = status ? status
                    : np_pool_create(draft->heap, info->threads, info->flush_denormals,
                                     &draft->pool, error);
    if (status == NEAP_OK) {
        np_pool_lend(draft->pool, &scheduler);
        status =
            np_background_create(draft->heap, &scheduler, info->threads, &draft->background, error);
    }
    draft->lender = neap_context_retain(options->operations);
    np_catalogue *lent = draft->lender ? draft->lender->operations : NULL;
    return status ? status : np_catalogue_create(draft->heap, lent, &draft->operations, error);
}

static void destroy_parts(neap_context *context)
{
    np_catalogue_destroy(context->operations);
    neap_context_release(context->lender);
    if (context->parent) {
        neap_context_release(context->parent);
        return;
    }
    np_background_destroy(context->background);
    np_pool_destroy(context->pool);
    np_devices_destroy(context->devices);
    np_cache_close(context->cache);
    np_heap_release(context->heap);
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

neap_status np_context_create(const neap_context_options *options,
                              neap_status (*finish)(neap_context *context,
                                                    const neap_context_options *options,
                                                    neap_error *error),
                              neap_context **context, neap_error *error)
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
        status = create_parts(&draft, &ours, error);
    }
    if (status == NEAP_OK) {
        char room[NP_PATH_BYTES];
        status = settle(&draft, np_path_setting(&ours, "NEAP_JIT_DUMP", room), context, error);
    }
    if (status != NEAP_OK) {
        destroy_parts(&draft);
        return status;
    }
    status = np_tuning_choose(*context, &ours, error);
    status = status ? status : np_devices_create(*context, error);
    status = status ? status : finish(*context, &ours, error);
    if (status != NEAP_OK) {
        neap_context_release(*context);
        *context = NULL;
    }
    return status;
}

static neap_status tighten(neap_context *draft, const neap_derive_options *options,
                           neap_error *error)
{
    neap_context_info *info = &draft->info;
    if (!(options->time_limit_ms >= 0)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "time_limit_ms must be above 0, or 0 for no limit");
    }
    if (options->time_limit_ms > 0 &&
        (info->time_limit_ms == 0 || options->time_limit_ms < info->time_limit_ms)) {
        info->time_limit_ms = options->time_limit_ms;
    }
    info->sandboxed = info->sandboxed || options->sandboxed;
    info->has_reader = info->has_reader || options->reader;
    return READ_SERVICE(options->reader, &draft->reader, neap_reader, read, error);
}

neap_status neap_context_derive(neap_context *parent, const neap_derive_options *options,
                                neap_context **context, neap_error *error)
{
    if (!parent || !context) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "deriving needs a parent and a place for the context");
    }
    *context = NULL;
    /* Other threads may be changing the count, so the copy starts after it. */
    neap_context draft = {.references = 1, .parent = neap_context_retain(parent)};
    const size_t shared = offsetof(neap_context, heap);
    memcpy((char *)&draft + shared, (const char *)parent + shared, sizeof draft - shared);
    neap_derive_options ours;
    neap_status status =
        np_catalogue_create(draft.heap, parent->operations, &draft.operations, error);
    status = status ? status
                    : np_options_read(options, &ours, sizeof ours, "neap_derive_options", error);
    status = status ? status : tighten(&draft, &ours, error);
    status = status ? status : settle(&draft, parent->jit_dump_folder, context, error);
    if (status != NEAP_OK) {
        destroy_parts(&draft);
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
        destroy_parts(context);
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

void neap_context_log(const neap_context *context, neap_log_level level, const char *format, ...)
{
    if (!context || !context->log.write) {
        return;
    }
    char message[4096];
    np_text text = np_text_over(message, sizeof message);
    va_list args;
    va_start(args, format);
    np_text_print_list(&text, format, args);
    va_end(args);
    context->log.write(context->log.user, level, message);
}
