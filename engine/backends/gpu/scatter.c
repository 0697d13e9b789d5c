/* Scatters. Where the order cannot matter, each update has a thread. Otherwise one thread applies
 * all the updates of a column, in order. */
#include "backends/gpu/primitives.h"

#include "ir/scatter.h"

enum { MOST_IN_ORDER = 1 << 16 };

static bool has_order(const np_scatter_details *how, neap_type type)
{
    return !how->permutes && (how->rule != NP_SCATTER_ADD || neap_type_is_float(type));
}

static const char *refusal(const np_device *device, np_builder *b, const np_value *value)
{
    (void)device;
    return has_order(value->details, value->type) &&
                   np_dim_range(b, value->operands[1]->shape.dims[1]).high > MOST_IN_ORDER
               ? "more than 65536 updates must apply in order"
               : NULL;
}

static void copy(np_sink *sink, const np_access *from, const np_access *to)
{
    np_kernel k = np_kernel_begin(sink);
    np_kernel_read(&k, "from", from);
    np_kernel_write(&k, "to", to);
    NP_KERNEL_NUMBERS(&k, "count", np_access_count(to));
    np_kernel_line(&k, "if (ITEM < count) to[ITEM] = from[ITEM];");
    np_kernel_finish(&k, "copy", np_ceil_div(np_access_count(to), k.threads));
}

/* Atomics on 64 bits are an extension, so an i64 adds up in two halves. */
static const char *update(np_kernel *k, const np_scatter_details *how, neap_type type)
{
    static const nk_opcode opcodes[] = {[NP_SCATTER_ADD] = NK_ADD, NK_MUL, NK_MAX, NK_MIN};
    if (how->rule == NP_SCATTER_REPLACE) {
        return "*to = *from;";
    }
    if (has_order(how, type)) {
        const char *value = np_kernel_operation(
            k, opcodes[how->rule], nk_storage_lane((nk_storage)type),
            np_kernel_widened(k, type, "*to"), np_kernel_widened(k, type, "*from"), NULL);
        return NP_KERNEL_TEXT(k, "*to = %s;", np_kernel_narrowed(k, type, value));
    }
    return type == NEAP_I32 ? "ATOMIC_ADD(to, *from);"
                            : "const u32 low = (u32)*from, "
                              "carry = ATOMIC_ADD((GLOBAL u32 *)to, low) + low < low, "
                              "high = (u32)(*from >> 32) + carry;\n"
                              "if (high) ATOMIC_ADD((GLOBAL u32 *)to + 1, high);";
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_scatter_details *how = stage->details;
    const np_access *result = &stage->result;
    const int64_t count = stage->operands[1].shape[1];
    if (!how->permutes) {
        copy(sink, stage->operands, result);
    }
    if (count == 0) {
        return;
    }
    const int64_t each = has_order(how, result->type) ? count : 1;
    const int64_t threads = np_access_count(&stage->operands[2]) / each;
    np_kernel k = np_kernel_begin(sink);
    np_kernel_read(&k, "positions", &stage->operands[1]);
    np_kernel_read(&k, "updates", &stage->operands[2]);
    np_kernel_write(&k, "result", result);
    NP_KERNEL_NUMBERS(&k, "threads each count rows width", threads, each, count, result->shape[1],
                      result->shape[2]);
    const char *type = np_kernel_type(result->type);
    np_kernel_line(
        &k,
        "if (ITEM >= threads) return;\n"
        "const index first = ITEM / width * each, column = ITEM %% width;\n"
        "for (index i = first; i < first + each; i++) {\n"
        "if (positions[i] < 0 || positions[i] >= rows) continue;\n"
        "GLOBAL %s *to = result + (first / count * rows + positions[i]) * width + column;"
        "\nGLOBAL const %s *from = updates + i * width + column;\n%s }",
        type, type, update(&k, how, result->type));
    np_kernel_finish(&k, "scatter", np_ceil_div(threads, k.threads));
}

const np_gpu_primitive np_gpu_scatter = {compile, refusal};
