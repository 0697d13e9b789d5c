#include "lazy/lazy_device.h"

#include "base/text.h"
#include "npu.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_LINKS = 4, MOST_VIEWS = 3 };

typedef struct lazy_work {
    struct lazy_work *next;
    neap_buffer to, from;
    size_t bytes;
    void *kernel;
    size_t count; /* 0 for a copy */
    neap_primitive chain[MOST_LINKS];
    neap_view operands[MOST_LINKS][MOST_VIEWS];
} lazy_work;

static bool fails(lazy_device *device)
{
    return ++device->calls == device->fails_at;
}

static lazy_work *queue(lazy_device *device)
{
    lazy_work *work = *device->last = calloc(1, sizeof *work);
    device->last = &work->next;
    return work;
}

static neap_status wait(void *user, bool *is_done, neap_error *error)
{
    lazy_device *device = user;
    if (is_done && device->busy_polls > 0) {
        device->busy_polls--;
        *is_done = false;
        return NEAP_OK;
    }
    const neap_backend npu = npu_backend();
    for (lazy_work *work = device->first, *next; work; work = next) {
        next = work->next;
        const neap_status status =
            work->count ? npu.run(NULL, work->kernel, work->chain, work->count, error)
                        : npu.copy(NULL, &work->to, &work->from, work->bytes, error);
        assert_int_equal(status, NEAP_OK);
        free(work);
    }
    *(device->last = &device->first) = NULL;
    device->waits++;
    return fails(device) ? NEAP_ERROR_SYSTEM : NEAP_OK;
}

static neap_status copy(void *user, const neap_buffer *to, const neap_buffer *from, size_t bytes,
                        neap_error *error)
{
    lazy_device *device = user;
    if (fails(device)) {
        return neap_error_set(error, NEAP_ERROR_SYSTEM, NULL, "the bus is down");
    }
    device->uploads += from->device->kind == NEAP_DEVICE_CPU;
    device->downloads += to->device->kind == NEAP_DEVICE_CPU;
    *queue(device) = (lazy_work){NULL, *to, *from, bytes};
    return NEAP_OK;
}

static neap_status run(void *user, void *kernel, const neap_primitive *chain, size_t count,
                       neap_error *error)
{
    lazy_device *device = user;
    if (fails(device)) {
        return neap_error_set(error, NEAP_ERROR_SYSTEM, NULL, "it is too hot");
    }
    device->runs++;
    lazy_work *work = queue(device);
    *work = (lazy_work){.kernel = kernel, .count = count};
    for (size_t i = 0; i < count; i++) {
        work->chain[i] = chain[i];
        work->chain[i].operands = memcpy(work->operands[i], chain[i].operands,
                                         chain[i].operand_count * sizeof(neap_view));
    }
    return NEAP_OK;
}

static neap_status allocate(void *user, size_t bytes, void **handle, neap_error *error)
{
    (void)error;
    lazy_device *device = user;
    if (fails(device)) {
        return NEAP_ERROR_MEMORY;
    }
    *handle = memset(malloc(bytes), 0xff, bytes);
    device->live_blocks++;
    return NEAP_OK;
}

static void release(void *user, void *handle)
{
    lazy_device *device = user;
    assert_null(device->first);
    device->live_blocks--;
    free(handle);
}

static neap_status compile(void *user, const neap_primitive *chain, size_t count, void **kernel,
                           neap_error *error)
{
    lazy_device *device = user;
    if (fails(device)) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL, "no free unit");
    }
    device->live_kernels++;
    return npu_backend().compile(NULL, chain, count, kernel, error);
}

static void release_kernel(void *user, void *kernel)
{
    lazy_device *device = user;
    assert_null(device->first);
    device->live_kernels--;
    free(kernel);
}

static bool supports(void *user, const neap_primitive *primitive)
{
    const lazy_device *device = user;
    return np_word_index(device->primitives, primitive->name) >= 0 &&
           npu_backend().supports(NULL, primitive);
}

static void close_device(void *user)
{
    lazy_device *device = user;
    device->is_closed = true;
    assert_int_equal(device->live_blocks, 0);
    assert_int_equal(device->live_kernels, 0);
}

void add_lazy_device(neap_context *context, lazy_device *device)
{
    device->last = &device->first;
    const neap_backend backend = {sizeof backend,
                                  device->name,
                                  .kind = NEAP_DEVICE_FPGA,
                                  .priority = device->priority,
                                  .memory_bytes = device->memory_bytes,
                                  .allocate = allocate,
                                  .release = release,
                                  .copy = copy,
                                  .wait = wait,
                                  .supports = supports,
                                  .fuses = npu_backend().fuses,
                                  .compile = compile,
                                  .release_kernel = release_kernel,
                                  .run = run,
                                  .user = device,
                                  .close = close_device};
    neap_error error;
    assert_ok(neap_backend_define(context, &backend, &error));
}

const char *partitions_of(neap_pipeline *pipeline)
{
    static char chars[4096];
    np_text text = np_text_over(chars, sizeof chars);
    neap_error error;
    neap_partitions *list = NULL;
    assert_ok(neap_pipeline_partitions(pipeline, &list, &error));
    const neap_partition *partition = NULL;
    for (size_t i = 0; (partition = neap_partitions_at(list, i)); i++) {
        np_text_print(&text, "%s%s", i ? " | " : "", partition->device->name);
        const char *before = "";
        for (size_t k = 0; k < partition->node_count; k++) {
            const char *name = partition->nodes[k]->site.node;
            if (strcmp(name, before) != 0) {
                np_text_print(&text, " %s", before = name);
            }
        }
    }
    neap_partitions_release(list);
    return chars;
}

neap_arg moved_to(neap_context *context, const char *device, neap_arg tensor)
{
    neap_error error;
    neap_tensor *moved = NULL;
    assert_ok(neap_tensor_to(context, tensor.as.tensor, device, &moved, &error));
    return neap_arg_tensor(moved);
}
