#include "compile/provenance.h"

#include "base/tensor_lineage.h"
#include "compile/affine.h"
#include <string.h>

enum { MOST_FORMULA_BYTES = 8192, MOST_DEPTH = 64 };

/* A formula is the tree of primitives in prefix order, with each part after its length. */
typedef struct scribe {
    const np_table *known;
    const np_provenance *largest;
    size_t length;
    char formula[MOST_FORMULA_BYTES];
} scribe;

static np_provenance *remember(np_table *known, np_region *region, const void *data,
                               np_provenance found)
{
    np_provenance *kept = np_region_copy(region, &found, sizeof found);
    return *np_table_place(known, region, &data, sizeof data) = kept;
}

void np_provenance_of_tensor(np_table *known, np_region *region, const neap_tensor *tensor)
{
    np_provenance found = {.source_bytes = tensor->bytes};
    if (np_tensor_edition(tensor, &found.source)) {
        remember(known, region, tensor->data, found);
    }
}

static bool write_part(scribe *s, const void *data, size_t bytes)
{
    uint16_t length = (uint16_t)bytes;
    if (sizeof length + bytes > sizeof s->formula - s->length) {
        return false;
    }
    memcpy(s->formula + s->length, &length, sizeof length);
    if (bytes > 0) {
        memcpy(s->formula + s->length + sizeof length, data, bytes);
    }
    s->length += sizeof length + bytes;
    return true;
}

static bool write_constant(scribe *s, const np_value *value)
{
    const np_provenance *from = np_provenance_find(s->known, value->data);
    if (!from) {
        return write_part(s, NULL, 0) && write_part(s, value->data, np_value_bytes(value));
    }
    if (!s->largest || from->source_bytes > s->largest->source_bytes) {
        s->largest = from;
    }
    return write_part(s, &from->source, sizeof from->source) &&
           write_part(s, from->formula.data, from->formula.count);
}

/* Only these are sure to have nothing but numbers in their details. */
static bool is_plain(const np_value *value)
{
    return value->kind == NP_CONSTANT || value->kind == NP_VIEW || value->kind == NP_INDEX ||
           value->kind == NP_MAP || value->kind == NP_GATHER || value->kind == NP_CONCAT ||
           value->kind == NP_REDUCE;
}

static bool write_value(scribe *s, const np_value *value, int depth)
{
    const int head[] = {(int)value->kind, (int)value->type, value->operand_count};
    if (depth > MOST_DEPTH || !is_plain(value) || !write_part(s, head, sizeof head) ||
        !write_part(s, value->shape.dims, (size_t)value->shape.rank * sizeof(np_dim)) ||
        !write_part(s, value->details, value->details_size)) {
        return false;
    }
    for (int i = 0; i < value->operand_count; i++) {
        if (!write_value(s, value->operands[i], depth + 1)) {
            return false;
        }
    }
    return value->kind != NP_CONSTANT || write_constant(s, value);
}

np_provenance *np_provenance_of_folding(np_table *known, np_region *region, const np_value *value,
                                        const void *data)
{
    if (np_value_bytes(value) < NP_LEAST_CACHED_BYTES) {
        return NULL;
    }
    scribe s = {known};
    if (!write_value(&s, value, 0) || !s.largest) {
        return NULL;
    }
    neap_bytes formula = {np_region_copy(region, s.formula, s.length), s.length};
    return remember(known, region, data,
                    (np_provenance){s.largest->source, s.largest->source_bytes, formula});
}
