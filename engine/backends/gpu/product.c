/* The choice of a product's form, and the direct form, in which a thread computes one element. */
#include "backends/gpu/product.h"

/* Below these, most of any tile would be empty. */
enum { FEW_COLUMNS = 8, FEW_ELEMENTS = 64, SHORT_DEPTH = 32, SHORTEST_DEPTH = 8 };

/* Any form is right for any product. */
typedef struct form {
    const np_gpu_tiling *tiling;
    bool is_along_depth[2];
} form;

np_kernel np_gpu_product_begin(np_sink *sink, const np_stage *stage)
{
    static const char *const names[] = {"x", "w", "x_zero", "w_zero"};
    np_kernel k = np_kernel_begin(sink);
    for (int i = 0; i < stage->operand_count; i++) {
        bool is_bias = i == 2 && !np_gpu_multiplies_bytes(stage);
        np_kernel_read(&k, is_bias ? "bias" : names[i], &stage->operands[i]);
    }
    np_kernel_result(&k, stage);
    return k;
}

bool np_gpu_takes_factors(const np_value *primitive, int operand, const np_access *access)
{
    (void)access;
    return operand < 2 || primitive->operand_count > 3;
}

const char *np_gpu_factor_text(const np_gpu_product *p, int side)
{
    const char name = "xw"[side];
    const char *element =
        NP_KERNEL_TEXT(p->k, "(term)%c[%c_kept[0] + (%s)]", name, name, p->factors[side].offset);
    return np_gpu_multiplies_bytes(p->stage)
               ? NP_KERNEL_TEXT(p->k, "%s - (term)%c_kept[1]", element, name)
               : element;
}

void np_gpu_write_chain(const np_gpu_product *p)
{
    np_kernel_line(p->k,
                   "index x_kept[KEPT], w_kept[KEPT];\n"
                   "line = row;\n%s\n"
                   "line = column;\n%s\n"
                   "sum = 0;\n"
                   "%s sum = MULTIPLY_ADD(%s, %s, sum);",
                   p->factors[0].of_line, p->factors[1].of_line, p->loops, np_gpu_factor_text(p, 0),
                   np_gpu_factor_text(p, 1));
}

void np_gpu_write_result(const np_gpu_product *p)
{
    if (p->stage->operand_count == 3) {
        np_kernel_line(p->k, "sum += (term)bias[first_column + column];");
    }
    np_kernel_line(p->k, "PUT(first + column, (%s)sum);", np_kernel_type(p->stage->result.type));
}

/* Neighbouring threads write neighbouring elements. */
static int64_t write_direct(const np_gpu_product *p)
{
    np_kernel *k = p->k;
    const int64_t items = p->groups * p->rows * p->columns;
    NP_KERNEL_NUMBERS(k, "items interleaved", items, p->interleaved);
    np_kernel_line(k,
                   "if (ITEM >= items) return;\n"
                   "const index column = ITEM %% columns, piece = ITEM / columns;\n"
                   "const index stacked = piece / interleaved, row = stacked %% rows;\n"
                   "const index group = stacked / rows * interleaved + piece %% interleaved;\n%s\n"
                   "line = row;\n%s\n"
                   "if (first < 0) return;",
                   p->of_group, p->of_result);
    np_gpu_write_chain(p);
    np_gpu_write_result(p);
    return np_ceil_div(items, k->threads);
}

static bool is_thin(const np_gpu_product *p)
{
    if (p->columns < FEW_COLUMNS && p->interleaved > 1) {
        return true;
    }
    bool is_small = p->columns < FEW_COLUMNS || p->rows * p->columns <= FEW_ELEMENTS;
    return p->depth < (is_small ? SHORT_DEPTH : SHORTEST_DEPTH);
}

/* A range keeps the form of its greatest sizes, which come first, so the others need no build. */
static form form_of(const np_gpu_product *p)
{
    np_sink *sink = p->k->sink;
    const np_access *operands = p->stage->operands;
    const int64_t key[] = {(intptr_t)p->name,        (intptr_t)p->stage->origin,
                           (intptr_t)sink->target,   operands[0].buffer->slot,
                           operands[1].buffer->slot, operands[0].type};
    const form *known = np_table_get(&sink->compiled, key, sizeof key);
    if (known) {
        return *known;
    }
    form chosen = {is_thin(p) ? NULL : np_gpu_choose_tiling(p),
                   {p->factors[0].is_along_depth, p->factors[1].is_along_depth}};
    if (!sink->is_resizing) {
        void *kept = np_region_copy(sink->lasting, &chosen, sizeof chosen);
        *np_table_place(&sink->compiled, sink->lasting, key, sizeof key) = kept;
    }
    return chosen;
}

void np_gpu_product_finish(const np_gpu_product *p)
{
    np_kernel *k = p->k;
    const neap_type type = p->stage->result.type;
    if (neap_type_is_float(type)) {
        np_kernel_line(k, "typedef %s term;\n#define MULTIPLY_ADD fma", np_kernel_type(type));
    } else {
        np_kernel_line(k, "typedef u%zu term;\n#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))",
                       8 * neap_type_size(type));
    }
    NP_KERNEL_NUMBERS(k, "rows columns", p->rows, p->columns);
    np_kernel_line(k, "enum { KEPT = %d };\nindex line, first;\nterm sum;", NP_GPU_KEPT);

    const form chosen = form_of(p);
    np_gpu_product formed = *p;
    for (int side = 0; side < 2; side++) {
        formed.factors[side].is_along_depth = chosen.is_along_depth[side];
    }
    int64_t groups = chosen.tiling ? np_gpu_write_tiles(&formed, chosen.tiling) : write_direct(p);
    np_kernel_finish(k, p->name, groups);
}
