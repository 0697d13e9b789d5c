#include "backends/gpu/launch.h"

#include "backends/gpu/programs.h"
#include "base/checked.h"
#include <inttypes.h>
#include <string.h>

enum { AXES = 3, MOST_THREADS_IN_Z = 64 };

/* A target's state. */
typedef struct plan_kernels {
    np_table known; /* from a text to where its kernel is, or will be */
    NP_LIST(np_gpu_order) missing;
} plan_kernels;

typedef struct launch {
    np_gpu *gpu;
    void *const *kernel;
    int threads[AXES];
    int64_t groups[AXES];
    bool is_split; /* the last arguments then tell each part of the grid where it starts */
    int count;
    np_gpu_argument arguments[];
} launch;

np_gpu_kernel np_gpu_begin(np_sink *sink, const char *name)
{
    return (np_gpu_kernel){sink,
                           np_gpu_of(sink->target->device),
                           {.kernel = name},
                           {.region = sink->work},
                           .threads = {1, 1, 1},
                           .groups = {1, 1, 1}};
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
    const int64_t *most = l->gpu->most_groups;
    np_gpu_value values[NP_GPU_MOST_ARGUMENTS];
    fill_values(l, task, values);
    np_gpu_call call = {*l->kernel, .value_count = l->count, .values = values};
    memcpy(call.threads, l->threads, sizeof call.threads);
    int64_t first[AXES] = {0};
    neap_status status = NEAP_OK;
    for (int axis = 0; axis < AXES && status == NEAP_OK;) {
        for (axis = 0; axis < AXES; axis++) {
            call.groups[axis] = np_least(l->groups[axis] - first[axis], most[axis]);
            if (l->is_split) {
                values[l->count - AXES + axis].number.narrow = (int32_t)first[axis];
            }
        }
        status = l->gpu->calls->launch(l->gpu, &call, task->fault->error);
        for (axis = 0; axis < AXES && (first[axis] += most[axis]) >= l->groups[axis]; axis++) {
            first[axis] = 0;
        }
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

static int group_size(const np_gpu_kernel *kernel)
{
    return kernel->threads[0] * kernel->threads[1] * kernel->threads[2];
}

static void check_limits(const np_gpu_kernel *kernel)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        bytes += kernel->arguments.items[i].bytes ? 8 : 16;
    }
    check_limit(kernel, (int64_t)kernel->arguments.count, NP_GPU_MOST_ARGUMENTS, "arguments");
    check_limit(kernel, bytes, (int64_t)kernel->gpu->argument_bytes, "bytes of arguments");
    check_limit(kernel, group_size(kernel), kernel->gpu->most_threads, "threads in a group");
    check_limit(kernel, kernel->threads[2], MOST_THREADS_IN_Z, "threads along a group's depth");
    for (int axis = 0; axis < AXES; axis++) {
        check_limit(kernel, kernel->groups[axis], INT32_MAX, "groups of threads along an axis");
    }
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

static const char *const first_groups[AXES] = {"neap_first_x", "neap_first_y", "neap_first_z"};

static np_text text_of(const np_gpu_kernel *kernel, bool is_split)
{
    np_text text = {.region = kernel->sink->work};
    const int *threads = kernel->threads;
    const bool is_cuda = kernel->gpu->dialect == NP_GPU_CUDA;
    if (is_cuda) {
        np_text_print(&text, "extern \"C\" __global__ void __launch_bounds__(%d) neap_kernel(",
                      group_size(kernel));
    } else {
        np_text_print(
            &text, "__kernel __attribute__((reqd_work_group_size(%d, %d, %d))) void neap_kernel(",
            threads[0], threads[1], threads[2]);
    }
    write_parameters(&text, kernel);
    for (int axis = 0; axis < AXES; axis++) {
        const int name = 'x' + axis, index = is_cuda ? name : '0' + axis;
        np_text_print(&text,
                      is_cuda ? "const int thread_%c = threadIdx.%c, group_%c = blockIdx.%c%s%s;\n"
                              : "const int thread_%c = get_local_id(%c), group_%c = "
                                "get_group_id(%c)%s%s;\n",
                      name, index, name, index, is_split ? " + " : "",
                      is_split ? first_groups[axis] : "");
    }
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
    const np_gpu_order order = {text->chars,        text->length,      kernel->needs,
                                group_size(kernel), origin_of(kernel), place};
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

static void run_nothing(const void *state, const np_task *task)
{
    (void)state, (void)task;
}

static const launch *launch_of(np_gpu_kernel *kernel)
{
    bool is_split = false;
    for (int axis = 0; axis < AXES; axis++) {
        is_split |= kernel->groups[axis] > kernel->gpu->most_groups[axis];
    }
    for (int axis = 0; axis < AXES && is_split; axis++) {
        np_gpu_pass_i32(kernel, first_groups[axis], 0);
    }
    check_limits(kernel);
    const np_text text = text_of(kernel, is_split);
    const size_t count = kernel->arguments.count;
    launch *l = np_region_allocate(kernel->sink->keep, 1, sizeof *l + count * sizeof *l->arguments);
    *l = (launch){np_gpu_of(kernel->sink->target->device), kernel_for(kernel, &text),
                  .is_split = is_split, .count = (int)count};
    memcpy(l->threads, kernel->threads, sizeof l->threads);
    memcpy(l->groups, kernel->groups, sizeof l->groups);
    for (size_t i = 0; i < count; i++) {
        const np_gpu_argument *argument = &kernel->arguments.items[i];
        l->arguments[i] = (np_gpu_argument){.bytes = argument->bytes, .place = argument->place};
    }
    return l;
}

void np_gpu_launch(np_gpu_kernel *kernel)
{
    /* Even an empty step is added, since uses have been declared for it. */
    const bool is_empty = kernel->groups[0] < 1 || kernel->groups[1] < 1 || kernel->groups[2] < 1;
    np_step *step = &kernel->step;
    step->run = is_empty ? run_nothing : run;
    step->state = is_empty ? NULL : launch_of(kernel);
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
