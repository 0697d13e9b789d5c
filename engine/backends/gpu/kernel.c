#include "backends/gpu/kernel.h"

#include "backends/gpu/launch.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 256, GROUP_BYTES = 32 * 1024, BUFFER_BYTES = 16, NUMBER_BYTES = 8 };

/* For the launch itself: the place of a piece in a grid that is split. */
enum { SPARE_BYTES = 4 * NUMBER_BYTES };

/* A buffer has one parameter, mn, however often it is used. */
typedef struct np_kernel_memory {
    np_place place;
    bool changes; /* while the kernel runs, perhaps through another that shares its memory */
} np_kernel_memory;

int np_gpu_most_threads(const np_device *device)
{
    return (int)np_least(np_gpu_of(device)->most_threads, MOST_THREADS);
}

int64_t np_gpu_local_bytes(const np_device *device)
{
    return (int64_t)np_gpu_of(device)->local_bytes;
}

int np_gpu_compute_units(const np_device *device)
{
    return np_gpu_of(device)->compute_units;
}

bool np_gpu_has_f64(const np_device *device)
{
    return np_gpu_of(device)->has_f64;
}

int np_gpu_most_buffers(const np_device *device)
{
    const int64_t bytes =
        np_least((int64_t)np_gpu_of(device)->argument_bytes, NP_GPU_MOST_ARGUMENTS * NUMBER_BYTES);
    return (int)(bytes - SPARE_BYTES) / BUFFER_BYTES;
}

/* Some compilers keep a little for themselves. */
int64_t np_gpu_group_bytes(const np_kernel *k)
{
    return np_least(np_gpu_local_bytes(k->sink->target->device) / 4 * 3, GROUP_BYTES);
}

np_kernel np_kernel_begin(np_sink *sink)
{
    return (np_kernel){sink, np_gpu_most_threads(sink->target->device), .locals.region = sink->work,
                       .body.region = sink->work, .line_end = "\n"};
}

void np_kernel_line(np_kernel *k, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    np_text_print_list(&k->body, format, args);
    va_end(args);
    np_text_add(&k->body, k->line_end, strlen(k->line_end));
}

void np_kernel_reaches(np_kernel *k, int64_t number)
{
    k->is_wide = k->is_wide || llabs(number) >= 1 << 30;
}

const char *np_kernel_argument(np_kernel *k, int64_t number)
{
    np_kernel_reaches(k, number);
    NP_PUSH(k->sink->work, &k->numbers, number);
    return NP_KERNEL_TEXT(k, "a%zu", k->numbers.count - 1);
}

void np_kernel_numbers(np_kernel *k, const char *names, const int64_t *numbers)
{
    while (*names) {
        const int length = (int)strcspn(names, " ");
        np_kernel_line(k, "const index %.*s = %s;", length, names,
                       np_kernel_argument(k, *numbers++));
        names += length + (names[length] == ' ');
    }
}

static size_t memory_at(np_kernel *k, np_place place, bool changes)
{
    size_t i = 0;
    while (i < k->memories.count && k->memories.items[i].place.slot != place.slot) {
        i++;
    }
    if (i == k->memories.count) {
        NP_PUSH(k->sink->work, &k->memories, (np_kernel_memory){place});
    }
    k->memories.items[i].changes |= changes;
    return i;
}

const char *np_kernel_address(np_kernel *k, np_buffer *buffer, neap_type type, const char *at,
                              bool writes, int tag)
{
    np_kernel_reaches(k, buffer->most_bytes / (int64_t)neap_type_size(type));
    return NP_KERNEL_TEXT(k, "((GLOBAL %s *)m%zu + (%s))", np_kernel_type(type),
                          memory_at(k, np_sink_use(k->sink, buffer, writes, tag), writes || tag),
                          at);
}

void np_kernel_pointer(np_kernel *k, const char *name, np_buffer *buffer, neap_type type,
                       int64_t offset, bool writes, int tag)
{
    const char *at = np_kernel_argument(k, offset);
    np_kernel_line(k, "GLOBAL %s%s *const %s = %s;", writes ? "" : "const ", np_kernel_type(type),
                   name, np_kernel_address(k, buffer, type, at, writes, tag));
}

void np_kernel_read(np_kernel *k, const char *name, const np_access *access)
{
    np_kernel_pointer(k, name, access->buffer, access->type, access->offset, false, 0);
}

void np_kernel_write(np_kernel *k, const char *name, const np_access *access)
{
    np_kernel_pointer(k, name, access->buffer, access->type, access->offset, true, 0);
}

void np_kernel_local(np_kernel *k, const char *name, neap_type type, int64_t count)
{
    np_text_print(&k->locals, "SHARED %s %s[%lld];\n", np_kernel_type(type), name,
                  (long long)count);
}

void np_kernel_fault(np_kernel *k, const np_origin *origin, const char *position, const char *size)
{
    const size_t record = memory_at(k, np_sink_fault_record(k->sink), true);
    np_kernel_line(k, "fault_((GLOBAL i64 *)m%zu, %s, %s, %s);", record,
                   np_kernel_argument(k, np_sink_fault_code(k->sink, origin)), position, size);
}

/* The numbers that the device has no room for become text. */
static void pass_arguments(np_kernel *k, np_gpu_kernel *made)
{
    for (size_t i = 0; i < k->memories.count; i++) {
        const np_kernel_memory *memory = &k->memories.items[i];
        np_gpu_pass_buffer(made, memory->changes ? "char" : "const char",
                           NP_KERNEL_TEXT(k, "m%zu", i), memory->place);
    }
    const int64_t room =
        (np_gpu_most_buffers(k->sink->target->device) - (int64_t)k->memories.count) *
        (BUFFER_BYTES / NUMBER_BYTES);
    for (int i = 0; i < (int)k->numbers.count; i++) {
        const int64_t number = k->numbers.items[i];
        if (i >= room) {
            np_text_print(&made->body, "const index a%d = %lld;\n", i, (long long)number);
        } else if (k->is_wide) {
            np_gpu_pass_i64(made, NP_KERNEL_TEXT(k, "a%d", i), number);
        } else {
            np_gpu_pass_i32(made, NP_KERNEL_TEXT(k, "a%d", i), (int32_t)number);
        }
    }
}

/* The kernels of a plan are one program. */
static void end_macros(const np_kernel *k, np_text *text)
{
    static const char define[] = "#define ";
    for (const char *at = k->body.chars; (at = strstr(at, define)) != NULL;) {
        at += sizeof define - 1;
        np_text_print(text, "#undef %.*s\n", (int)strcspn(at, "( \n"), at);
    }
}

void np_kernel_finish(np_kernel *k, const char *name, int64_t groups)
{
    np_kernel_reaches(k, groups * k->threads);
    np_gpu_kernel made = np_gpu_begin(k->sink, name);
    const int bits = k->is_wide ? 64 : 32;
    np_text_print(&made.body, "typedef i%d index; typedef u%d uindex; enum { THREADS = %d };\n%s",
                  bits, bits, k->threads, k->locals.chars ? k->locals.chars : "");
    pass_arguments(k, &made);
    np_text_add(&made.body, k->body.chars, k->body.length);
    end_macros(k, &made.body);
    made.threads = k->threads;
    made.groups = groups;
    np_gpu_launch(&made);
}
