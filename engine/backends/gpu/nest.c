#include "backends/gpu/nest.h"

#include "base/element.h"
#include "runtime/tag.h"

#include <stdlib.h>

/* A nest of one loop has a copy of it in front, which runs once. */
static bool is_padded(const np_loop_nest *nest)
{
    bool same = nest->depth == 2 && nest->extents[0] == 1;
    for (int i = 0; same && i < nest->program.stream_count; i++) {
        same = nest->walks[i].strides[0] == nest->walks[i].strides[1];
    }
    return same;
}

np_nest_text np_nest_begin(np_kernel *k, const np_loop_nest *nest)
{
    np_kernel_reaches(k, nest->range ? nest->range->most_iterations : np_nest_iterations(nest));
    return (np_nest_text){k, nest, is_padded(nest), nest->depth - 1,
                          NP_NEW(k->sink->work, const char *, nest->program.stream_count)};
}

int64_t np_nest_coordinates(const np_nest_text *t, const char *ordinal, const int *steps)
{
    np_kernel *k = t->k;
    int64_t count = 1;
    np_kernel_line(k, "uindex rest_ = %s;", ordinal);
    for (int loop = t->last; loop >= t->first; loop--) {
        const int step = steps && steps[loop] ? steps[loop] : 1;
        const int64_t extent = np_ceil_div(t->nest->extents[loop], step);
        count *= extent;
        if (loop == t->first) {
            np_kernel_line(k, "index c%d = rest_ * %d;", loop, step);
        } else {
            const char *divisor = np_kernel_argument(k, extent);
            np_kernel_line(k, "index c%d = rest_ %% %s * %d; rest_ /= %s;", loop, divisor, step,
                           divisor);
        }
    }
    return count;
}

const char *np_nest_place(const np_nest_text *t, int stream, np_locator *locate, bool in_place)
{
    np_kernel *k = t->k;
    const np_stream *walked = &t->nest->program.streams[stream];
    const np_walk *walk = &t->nest->walks[stream];
    np_text at = {.region = k->sink->work};
    int64_t reach = llabs(walk->offset);
    np_text_print(&at, "(%s", np_kernel_argument(k, walk->offset));
    for (int loop = t->first; loop <= t->last; loop++) {
        const int64_t stride = walk->strides[loop];
        reach += llabs(stride) * (t->nest->extents[loop] - 1);
        if (loop == t->last && stride == walked->channels) {
            np_text_print(&at, " + c%d * %d", loop, walked->channels);
        } else if (stride) {
            np_text_print(&at, " + c%d * %s", loop, np_kernel_argument(k, stride));
        }
    }
    np_text_add(&at, ")", 1);
    np_kernel_reaches(k, reach);

    /* A compiler may reorder the accesses of two types, so those share no memory. */
    const int tag = in_place ? np_nest_tag(t->nest, stream) : 0;
    return !walk->buffer ? at.chars
                         : locate(k, walk->buffer, (neap_type)walked->storage, at.chars,
                                  walked->role == NP_STREAM_WRITE,
                                  tag ? tag * NK_STORAGE_END + (int)walked->storage : 0);
}

/* Neither language defines a cast out of range. Where a float holds both limits exactly, clamping
 * comes first, which needs no branch. */
static const char *saturated(np_kernel *k, const char *x, nk_lane from, const char *rounder,
                             neap_type type)
{
    const long long high = np_type_highest(type);
    if (neap_type_size(type) <= 2) {
        const char *lane = np_kernel_lane(from);
        const char *raised =
            np_type_is_signed(type)
                ? NP_KERNEL_TEXT(k, "%s == %s ? %s : 0, (%s)%lld", x, x, x, lane, -high - 1)
                : NP_KERNEL_TEXT(k, "%s, (%s)0", x, lane);
        return NP_KERNEL_TEXT(k, "%s(fmin(fmax(%s), (%s)%lld))", rounder, raised, lane, high);
    }
    const char *low = np_type_is_signed(type) ? NP_KERNEL_TEXT(k, "(-%lld - 1)", high) : "0";
    return NP_KERNEL_TEXT(k, "%s >= %lld ? %lld : %s > %s ? (%s)%s(%s) : %s == %s ? %s : 0", x,
                          high, high, x, low, type == NEAP_I64 ? "i64" : "i32", rounder, x, x, x,
                          low);
}

static const char *checked(np_kernel *k, const np_instruction *in, const char *x,
                           const char *is_live)
{
    const char *size = np_kernel_argument(k, in->immediate);
    const char *is_outside = NP_KERNEL_TEXT(k, "(%s < -%s || %s >= %s)", x, size, x, size);
    np_kernel_line(k, "if (%s && %s)", is_live, is_outside);
    np_kernel_fault(k, in->origin, x, size);
    return NP_KERNEL_TEXT(k, "%s ? 0 : %s < 0 ? %s + %s : %s", is_outside, x, x, size, x);
}

static const char *accessed(const np_nest_text *t, const np_instruction *in, const char *x)
{
    np_kernel *k = t->k;
    const np_stream *stream = &t->nest->program.streams[in->stream];
    const char *place = t->places[in->stream];
    if (in->opcode == NK_INDEX) {
        return place;
    }
    const char *last =
        in->opcode == NK_GATHER ? np_kernel_argument(k, stream->table_count - 1) : NULL;
    return np_kernel_widened(
        k, (neap_type)stream->storage,
        last ? NP_KERNEL_TEXT(k, "%s[%s < 0 ? 0 : (index)LEAST(%s, %s)]", place, x, x, last)
             : NP_KERNEL_TEXT(k, "%s[%d]", place, (int)in->immediate));
}

static const char *expression(const np_nest_text *t, const np_instruction *in, const char **names,
                              const char *is_live)
{
    np_kernel *k = t->k;
    const char *x = names[in->operands[0]];
    const nk_lane from = t->nest->program.instructions[in->operands[0]].lane;
    switch (in->opcode) {
    case NK_CONSTANT:
        return np_kernel_bits(k, in->lane, in->immediate);
    case NK_LOAD:
    case NK_INDEX:
    case NK_GATHER:
        return accessed(t, in, x);
    case NK_CHECK_INDEX:
        return checked(k, in, x, is_live);
    case NK_WRAP:
        return np_kernel_narrowed(k, (neap_type)in->immediate, x);
    case NK_BITCAST:
        return NP_KERNEL_TEXT(k, "%s_bits(%s)", np_kernel_lane(in->lane), x);
    case NK_CONVERT:
        return np_lane_is_float(from) && !np_lane_is_float(in->lane)
                   ? saturated(k, x, from, "", in->lane == NK_LANE_I32 ? NEAP_I32 : NEAP_I64)
                   : x;
    case NK_NARROW_TRUNCATE:
    case NK_NARROW_NEAREST:
        return saturated(k, x, from, in->opcode == NK_NARROW_NEAREST ? "rint" : "",
                         (neap_type)in->immediate);
    default:
        return np_kernel_operation(k, in->opcode, in->lane, x, names[in->operands[1]],
                                   names[in->operands[2]]);
    }
}

void np_nest_program(const np_nest_text *t, const char *is_live)
{
    np_kernel *k = t->k;
    const np_program *program = &t->nest->program;
    const char **names = NP_NEW(k->sink->work, const char *, program->instruction_count);
    for (int i = 0; i < program->instruction_count; i++) {
        const np_instruction *in = &program->instructions[i];
        names[i] = NP_KERNEL_TEXT(k, "v%d", i);
        if (in->opcode == NK_STORE) {
            const neap_type type = (neap_type)program->streams[in->stream].storage;
            np_kernel_line(k, "%s[%d] = %s;", t->places[in->stream], (int)in->immediate,
                           np_kernel_narrowed(k, type, names[in->operands[0]]));
        } else {
            const char *lane = np_kernel_lane(in->lane);
            np_kernel_line(k, "%s v%d = (%s)(%s);", lane, i, lane,
                           expression(t, in, names, is_live));
        }
    }
}

/* The map reads each element of the result once, so a position there gives its coordinates. */
static void coordinates_at(const np_nest_text *t, const np_walk *reader, int64_t count)
{
    np_kernel *k = t->k;
    for (int loop = t->first; loop <= t->last; loop++) {
        const int64_t stride = np_most(reader->strides[loop], 1), extent = t->nest->extents[loop];
        const bool divides = loop<t->last, wraps = loop> t->first || stride * extent < count;
        const char *divisor = divides ? np_kernel_argument(k, stride) : "1";
        np_kernel_line(k, "index c%d = at_ / %s%s%s;", loop, divisor, wraps ? " % " : "",
                       wraps ? np_kernel_argument(k, extent) : "");
    }
}

/* Returns whether the map writes over the result. */
static bool apply_epilogue(np_kernel *k, const np_stage *stage)
{
    const np_loop_nest *nest = stage->epilogue->nest;
    const np_nest_text t = np_nest_begin(k, nest);
    bool overwrites = false;
    for (int i = 0; i < nest->program.stream_count; i++) {
        const bool is_result = nest->walks[i].buffer == stage->result.buffer;
        if (is_result && nest->program.streams[i].role == NP_STREAM_READ) {
            coordinates_at(&t, &nest->walks[i], np_access_count(&stage->result));
            t.places[i] = "(&value_)";
        } else {
            t.places[i] = np_nest_place(&t, i, np_kernel_address, false);
            overwrites |= is_result;
        }
    }
    np_nest_program(&t, "1");
    return overwrites;
}

void np_kernel_result(np_kernel *k, const np_stage *stage)
{
    const np_access *result = &stage->result;
    np_kernel_reaches(k, np_access_count(result));
    k->line_end = " \\\n";
    np_kernel_line(k, "#define PUT(at, value) do { const uindex at_ = (at); %s value_ = (value);",
                   np_kernel_type(result->type));
    if (!(stage->epilogue && apply_epilogue(k, stage)) && !stage->is_transient) {
        np_kernel_line(k, "*%s = value_;",
                       np_kernel_address(k, result->buffer, result->type, "at_", true, 0));
    }
    k->line_end = "\n";
    np_kernel_line(k, "} while (0)");
}
