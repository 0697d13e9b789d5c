#include "backends/gpu/launch.h"

#include "backends/gpu/programs.h"
#include "base/checked.h"
#include "base/error.h"
#include <inttypes.h>
#include <string.h>

/* A target's state. */
typedef struct plan_kernels {
    np_table known; /* from a text to where its kernel is, or will be */
    NP_LIST(np_gpu_order) missing;
} plan_kernels;

typedef struct launch {
    np_gpu *gpu;
    const np_origin *origin;
    void *const *kernel;
    int threads;
    int64_t groups;
    bool is_split; /* the last argument then tells each part of the grid where it starts */
    int count;
    np_gpu_argument arguments[];
} launch;

np_gpu_kernel np_gpu_begin(np_sink *sink, const char *name)
{
    return (np_gpu_kernel){
        sink, np_gpu_of(sink->target->device), {.kernel = name}, {.region = sink->work}};
}

static void pass(np_gpu_kernel *kernel, np_gpu_argument argument)
{
    NP_PUSH(kernel->sink->work, &kernel->arguments, argument);
}

void np_gpu_pass_buffer(np_gpu_kernel *kernel, const char *type, const char *name, np_place place)
{
    pass(kernel, (np_gpu_argument){type, name, 0, place});
}

void np_gpu_pass_i32(np_gpu_kernel *kernel, const char *name, int32_t number)
{
    pass(kernel, (np_gpu_argument){"int", name, sizeof number, {.offset = number}});
}

void np_gpu_pass_i64(np_gpu_kernel *kernel, const char *name, int64_t number)
{
    const char *type = kernel->gpu->dialect == NP_GPU_CUDA ? "long long" : "long";
    pass(kernel, (np_gpu_argument){type, name, sizeof number, {.offset = number}});
}

static void fill_values(const launch *l, const np_task *task, np_gpu_value *values)
{
    for (int i = 0; i < l->count; i++) {
        const np_gpu_argument *argument = &l->arguments[i];
        values[i] = (np_gpu_value){NULL, (size_t)argument->bytes, {.wide = argument->place.offset}};
        if (argument->bytes == 0) {
            const neap_buffer buffer = np_device_buffer(task, argument->place);
            values[i].buffer = buffer.handle;
            values[i].number.wide = (int64_t)buffer.offset;
        } else if (argument->bytes == sizeof(int32_t)) {
            values[i].number.narrow = (int32_t)argument->place.offset;
        }
    }
}

static void run(const void *state, const np_task *task)
{
    const launch *l = state;
    np_gpu_value values[NP_GPU_MOST_ARGUMENTS];
    fill_values(l, task, values);
    np_gpu_call call = {*l->kernel, l->threads, .value_count = l->count, .values = values};
    neap_status status = NEAP_OK;
    for (int64_t first = 0; first < l->groups && status == NEAP_OK; first += call.groups) {
        call.groups = np_least(l->groups - first, l->gpu->most_groups);
        if (l->is_split) {
            values[l->count - 1].number.narrow = (int32_t)first;
        }
        status = l->gpu->calls->launch(l->gpu, &call, task->fault->error);
    }
    if (status != NEAP_OK && l->origin) {
        np_error_place(task->fault->error, &l->origin->site);
    }
    np_task_check(task, status);
}

static const np_origin *origin_of(const np_gpu_kernel *kernel)
{
    return kernel->step.origin ? kernel->step.origin : kernel->sink->origin;
}

static void check_limit(const np_gpu_kernel *kernel, int64_t wanted, int64_t most, const char *what)
{
    if (wanted > most) {
        np_trap *trap = kernel->sink->trap;
        trap->site = origin_of(kernel) ? &origin_of(kernel)->site : trap->site;
        np_raise(trap, NEAP_ERROR_UNSUPPORTED,
                 "its kernel needs %" PRId64 " %s, and %s allows %" PRId64, wanted, what,
                 kernel->gpu->device->about.name, most);
    }
}

static void check_limits(const np_gpu_kernel *kernel)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        bytes += kernel->arguments.items[i].bytes ? 8 : 16;
    }
    check_limit(kernel, (int64_t)kernel->arguments.count, NP_GPU_MOST_ARGUMENTS, "arguments");
    check_limit(kernel, bytes, (int64_t)kernel->gpu->argument_bytes, "bytes of arguments");
    check_limit(kernel, kernel->threads, kernel->gpu->most_threads, "threads in a group");
    check_limit(kernel, kernel->groups, INT32_MAX, "groups of threads");
}

/* OpenCL has no pointer into a buffer, so there the kernel adds the offset itself. */
static void write_parameters(np_text *text, const np_gpu_kernel *kernel)
{
    const bool has_offsets = kernel->gpu->dialect == NP_GPU_OPENCL;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const np_gpu_argument *a = &kernel->arguments.items[i];
        np_text_print(text, "%s\n    ", i > 0 ? "," : "");
        const bool is_fixed = strncmp(a->type, "const ", strlen("const ")) == 0;
        if (a->bytes > 0) {
            np_text_print(text, "%s %s", a->type, a->name);
        } else if (has_offsets) {
            np_text_print(text, "__global %sneap_%s, long neap_at_%s",
                          is_fixed ? "const char *restrict " : "char *", a->name, a->name);
        } else {
            np_text_print(text, "%s *%s%s", a->type, is_fixed ? "__restrict__ " : "", a->name);
        }
    }
    np_text_print(text, ")\n{\n");
    for (size_t i = 0; i < kernel->arguments.count && has_offsets; i++) {
        const np_gpu_argument *a = &kernel->arguments.items[i];
        if (a->bytes == 0) {
            np_text_print(text, "__global %s *%s = (__global %s *)(neap_%s + neap_at_%s);\n",
                          a->type, a->name, a->type, a->name, a->name);
        }
    }
}

static np_text text_of(const np_gpu_kernel *kernel, bool is_split)
{
    np_text text = {.region = kernel->sink->work};
    const bool is_cuda = kernel->gpu->dialect == NP_GPU_CUDA;
    np_text_print(
        &text,
        is_cuda ? "extern \"C\" __global__ void __launch_bounds__(%d) neap_kernel("
                : "__kernel __attribute__((reqd_work_group_size(%d, 1, 1))) void neap_kernel(",
        kernel->threads);
    write_parameters(&text, kernel);
    np_text_print(&text, "const int thread_x = %s, group_x = %s%s;\n",
                  is_cuda ? "threadIdx.x" : "get_local_id(0)",
                  is_cuda ? "blockIdx.x" : "get_group_id(0)", is_split ? " + neap_first" : "");
    np_text_print(&text, "%s}\n", kernel->body.chars ? kernel->body.chars : "");
    return text;
}

/* A size that a range has not met is the one case where resizing locks, allocates and builds. */
static void *const *kernel_for(const np_gpu_kernel *kernel, const np_text *text)
{
    np_sink *sink = kernel->sink;
    if (!sink->target->state) {
        sink->target->state = NP_NEW(sink->lasting, plan_kernels, 1);
    }
    plan_kernels *plan = sink->target->state;
    void **place = (void **)np_table_get(&plan->known, text->chars, text->length);
    if (place) {
        return place;
    }
    place = NP_NEW(sink->lasting, void *, 1);
    const np_gpu_order order = {text->chars, text->length, kernel->threads, origin_of(kernel),
                                place};
    const bool is_missing = !np_gpu_recall(sink, &order);
    if (is_missing && sink->is_resizing) {
        np_gpu_build(sink, &order, 1);
    } else if (is_missing) {
        NP_PUSH(sink->work, &plan->missing, order);
    }
    np_region *region = sink->is_resizing ? sink->lasting : sink->work;
    *np_table_place(&plan->known, region, text->chars, text->length) = (void *)place;
    return place;
}

void np_gpu_launch(np_gpu_kernel *kernel)
{
    const bool is_split = kernel->groups > kernel->gpu->most_groups;
    if (is_split) {
        np_gpu_pass_i32(kernel, "neap_first", 0);
    }
    check_limits(kernel);
    const np_text text = text_of(kernel, is_split);
    const size_t count = kernel->arguments.count;
    launch *l = np_region_allocate(kernel->sink->keep, 1, sizeof *l + count * sizeof *l->arguments);
    *l = (launch){np_gpu_of(kernel->sink->target->device),
                  origin_of(kernel),
                  kernel_for(kernel, &text),
                  kernel->threads,
                  kernel->groups,
                  is_split,
                  (int)count};
    for (size_t i = 0; i < count; i++) {
        const np_gpu_argument *argument = &kernel->arguments.items[i];
        l->arguments[i] = (np_gpu_argument){.bytes = argument->bytes, .place = argument->place};
    }
    np_step *step = &kernel->step;
    step->run = run;
    step->state = l;
    step->task_count = 1;
    step->ordered = true;
    np_sink_add(kernel->sink, step);
}

bool np_gpu_finish(np_sink *sink)
{
    plan_kernels *plan = sink->target->state;
    if (plan && plan->missing.count > 0) {
        np_gpu_build(sink, plan->missing.items, plan->missing.count);
        plan->missing.count = 0;
    }
    return true;
}
