#include "compile/passes/passes.h"

#include <string.h>

/* Larger constants count as equal only if they are the same memory. */
enum { MOST_COMPARED_BYTES = 256 };

static size_t compared_bytes(const np_value *value)
{
    size_t bytes = np_value_bytes(value);
    return value->kind == NP_CONSTANT && bytes <= MOST_COMPARED_BYTES ? bytes : 0;
}

static uint64_t hash_of(const np_value *value)
{
    uint64_t hash = np_hash(value->kind * 16U + value->type, value->shape.dims,
                            value->shape.rank * sizeof(np_dim));
    if (value->details_size) {
        hash = np_hash(hash, value->details, value->details_size);
    }
    if (value->operand_count) {
        return np_hash(hash, value->operands, value->operand_count * sizeof(np_value *));
    }
    size_t bytes = compared_bytes(value);
    return bytes ? np_hash(hash, value->data, bytes)
                 : np_hash(hash, &value->data, sizeof value->data);
}

static bool same_bytes(const void *x, const void *y, size_t count)
{
    return x == y || count == 0 || memcmp(x, y, count) == 0;
}

static bool same_work(const np_value *x, const np_value *y)
{
    size_t bytes = compared_bytes(x);
    return x->kind == y->kind && x->type == y->type && np_shape_same(&x->shape, &y->shape) &&
           x->details_size == y->details_size && x->operand_count == y->operand_count &&
           same_bytes(x->details, y->details, x->details_size) &&
           same_bytes(x->operands, y->operands, x->operand_count * sizeof(np_value *)) &&
           (bytes ? same_bytes(x->data, y->data, bytes) : x->data == y->data);
}

typedef struct seen_values {
    np_value **places;
    size_t mask;
} seen_values;

static np_value *share(np_builder *b, np_value *value, void *user)
{
    (void)b;
    seen_values *seen = user;
    size_t at = hash_of(value) & seen->mask;
    for (; seen->places[at]; at = (at + 1) & seen->mask) {
        if (same_work(seen->places[at], value)) {
            return seen->places[at];
        }
    }
    return seen->places[at] = value;
}

void np_share_subexpressions(np_planner *planner, np_module *module)
{
    size_t capacity = 16;
    while (capacity < 2 * module->builder.values.count) {
        capacity *= 2;
    }
    np_rewrite(module, share,
               &(seen_values){NP_NEW(&planner->work, np_value *, capacity), capacity - 1});
}
