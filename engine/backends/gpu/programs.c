#include "backends/gpu/programs.h"

#include "backends/gpu/launch.h"
#include "base/platform.h"
#include <inttypes.h>
#include <neap/files.h>
#include <stdio.h>
#include <string.h>

/* Of programs that no plan uses. The size of their text stands for what the driver holds. */
enum { MOST_KEPT_PROGRAMS = 128, MOST_KEPT_BYTES = 4 << 20 };

#define NAME_START "neap_kernel_"

typedef struct kernel_key {
    uint64_t hash;
    const char *text;
    size_t length;
} kernel_key;

/* One block holds it, its keys, its kernels and their texts. */
typedef struct np_gpu_program {
    struct np_gpu_program *next;
    atomic_size_t users; /* rises only under the GPU's lock */
    void *handle;
    void **kernels;
    size_t count, bytes;
    kernel_key keys[];
} np_gpu_program;

static void let_go(void *program)
{
    ((np_gpu_program *)program)->users--;
}

static void free_program(np_gpu *gpu, np_gpu_program *program)
{
    if (program->handle) {
        gpu->calls->free(gpu, program->handle, program->kernels, program->count);
    }
    neap_free(program);
}

void np_gpu_trim_programs(np_gpu *gpu, size_t most_kept)
{
    size_t count = 0, bytes = 0;
    pthread_mutex_lock(&gpu->lock);
    for (np_gpu_program **link = &gpu->programs; *link;) {
        np_gpu_program *program = *link;
        const bool is_idle = program->users == 0;
        if (is_idle && (count == most_kept || bytes > MOST_KEPT_BYTES)) {
            *link = program->next;
            free_program(gpu, program);
        } else {
            count += is_idle;
            bytes += is_idle ? program->bytes : 0;
            link = &program->next;
        }
    }
    pthread_mutex_unlock(&gpu->lock);
}

static void *kernel_in(const np_gpu_program *program, uint64_t hash, const np_gpu_order *order)
{
    for (size_t i = 0; i < program->count; i++) {
        const kernel_key *key = &program->keys[i];
        if (key->hash == hash && key->length == order->length &&
            memcmp(key->text, order->text, key->length) == 0) {
            return program->kernels[i];
        }
    }
    return NULL;
}

static void use_first(np_gpu *gpu, np_gpu_program *program)
{
    program->users++;
    program->next = gpu->programs;
    gpu->programs = program;
}

bool np_gpu_recall(np_sink *sink, const np_gpu_order *order)
{
    np_gpu *gpu = np_gpu_of(sink->target->device);
    const uint64_t hash = np_hash(0, order->text, order->length);
    pthread_mutex_lock(&gpu->lock);
    np_gpu_program **link = &gpu->programs;
    while (*link && !(*order->kernel = kernel_in(*link, hash, order))) {
        link = &(*link)->next;
    }
    np_gpu_program *program = *link;
    if (program) {
        *link = program->next;
        use_first(gpu, program);
    }
    pthread_mutex_unlock(&gpu->lock);
    if (program) {
        np_region_defer(sink->lasting, let_go, program);
    }
    return program != NULL;
}

/* Each kernel counts as a file, so that the compiler's log tells which one it means. */
static np_text source_of(np_region *work, const np_gpu *gpu, const np_gpu_order *orders,
                         size_t count)
{
    np_text source = {.region = work};
    if (gpu->dialect == NP_GPU_OPENCL) {
        np_text_print(&source, "#pragma OPENCL FP_CONTRACT OFF\n%s",
                      gpu->has_f64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "");
    }
    np_gpu_write_prelude(&source, gpu);
    for (size_t i = 0; i < count; i++) {
        np_text_print(&source,
                      "\n#define neap_kernel " NAME_START "%zu\n#line 1 \"" NAME_START
                      "%zu\"\n%s#undef neap_kernel\n",
                      i, i, orders[i].text);
    }
    return source;
}

/* It does what it can, since a plan should not fail for the sake of looking at it. */
static void dump(const np_sink *sink, const np_gpu *gpu, const np_text *source)
{
    const char *folder = sink->context->jit_dump_folder;
    const char *path = np_region_print(sink->work, "%s/neap_%016" PRIx64 ".%s", folder,
                                       np_hash(0, source->chars, source->length),
                                       gpu->dialect == NP_GPU_CUDA ? "cu" : "cl");
    (void)np_folder_create(folder);
    (void)neap_file_write((neap_context *)sink->context, path,
                          &(neap_bytes){source->chars, source->length}, 1, NULL);
}

static np_gpu_program *new_program(const np_sink *sink, const np_gpu *gpu,
                                   const np_gpu_order *orders, size_t count)
{
    size_t bytes = sizeof(np_gpu_program) + count * (sizeof(kernel_key) + sizeof(void *));
    for (size_t i = 0; i < count; i++) {
        bytes += orders[i].length;
    }
    void *memory = NULL;
    np_check(sink->trap, np_heap_allocate(gpu->heap, bytes, &memory, sink->trap->error));
    np_gpu_program *program = memory;
    memset(program, 0, bytes);
    program->bytes = bytes;
    program->kernels = (void **)(program->keys + count);
    char *text = (char *)(program->kernels + count);
    for (size_t i = 0; i < count; text += orders[i++].length) {
        const size_t length = orders[i].length;
        memcpy(text, orders[i].text, length);
        program->keys[i] = (kernel_key){np_hash(0, text, length), text, length};
    }
    return program;
}

/* The first kernel that the log names, or else the first of all. */
static size_t blamed(const neap_error *error, size_t count)
{
    const char *name = error ? strstr(error->message, NAME_START) : NULL;
    int64_t index = 0;
    if (name) {
        name += sizeof NAME_START - 1;
        (void)np_parse_int(name, strlen(name), &index);
    }
    return (uint64_t)index < count ? (size_t)index : 0;
}

static neap_status add_kernel(np_gpu *gpu, np_gpu_program *program, int threads, neap_error *error)
{
    char name[40];
    (void)snprintf(name, sizeof name, NAME_START "%zu", program->count);
    void **kernel = &program->kernels[program->count];
    int most = 0;
    neap_status status = gpu->calls->find(gpu, program->handle, name, kernel, &most, error);
    program->count += *kernel != NULL;
    if (status == NEAP_OK && most < threads) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL,
                              "%s can run this kernel in groups of %d threads, but it needs %d",
                              gpu->device->about.name, most, threads);
    }
    return status;
}

/* No lock is held meanwhile. Two threads may so build the same kernel, which does no harm. */
void np_gpu_build(np_sink *sink, const np_gpu_order *orders, size_t count)
{
    np_gpu *gpu = np_gpu_of(sink->target->device);
    neap_error *error = sink->trap->error;
    np_check(sink->trap, np_device_open(gpu->device, error));
    const np_text source = source_of(sink->work, gpu, orders, count);
    if (sink->context->jit_dump_folder) {
        dump(sink, gpu, &source);
    }
    np_gpu_trim_programs(gpu, MOST_KEPT_PROGRAMS);
    np_gpu_program *program = new_program(sink, gpu, orders, count);
    gpu->device->builds++;
    neap_status status = gpu->calls->build(gpu, source.chars, &program->handle, error);
    size_t culprit = status == NEAP_OK ? 0 : blamed(error, count);
    while (status == NEAP_OK && program->count < count) {
        culprit = program->count;
        status = add_kernel(gpu, program, orders[culprit].threads, error);
    }
    if (status != NEAP_OK) {
        free_program(gpu, program);
        sink->trap->site = orders[culprit].origin ? &orders[culprit].origin->site : NULL;
        np_propagate(sink->trap, status);
    }
    pthread_mutex_lock(&gpu->lock);
    use_first(gpu, program);
    pthread_mutex_unlock(&gpu->lock);
    np_region_defer(sink->lasting, let_go, program);
    for (size_t i = 0; i < count; i++) {
        *orders[i].kernel = program->kernels[i];
    }
}
