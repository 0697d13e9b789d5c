#include "compile/late_folding.h"

#include "compile/affine.h"
#include "compile/provenance.h"

#include <string.h>

/* Smaller constants are not worth a plan, or an entry, of their own. */
enum { LEAST_BYTES = 1 << 16 };

typedef struct promise {
    np_planner *planner;
    np_value *root;
} promise;

static const promise *promise_at(const np_planner *planner, const void *data)
{
    const np_provenance *from = np_provenance_find(&planner->provenance, data);
    return from && from->compute ? data : NULL;
}

/* A copy that later passes cannot change. It has a formula, which bounds its size. */
static np_value *copy_tree(np_planner *planner, const np_value *value)
{
    const promise *earlier = value->kind == NP_CONSTANT ? promise_at(planner, value->data) : NULL;
    if (earlier) {
        return earlier->root;
    }
    np_value *copy = np_region_copy(&planner->work, value, sizeof *value);
    copy->operands = NP_NEW(&planner->work, np_value *, value->operand_count);
    copy->id = 0;
    for (int i = 0; i < value->operand_count; i++) {
        copy->operands[i] = copy_tree(planner, value->operands[i]);
        copy->id = copy->operands[i]->id < copy->id ? copy->id : copy->operands[i]->id + 1;
    }
    return copy;
}

static void compute(const void *data, void *elements)
{
    const promise *made = data;
    np_compute(made->planner, &made->root, 1, &elements);
}

bool np_fold_late(np_planner *planner, np_value *value)
{
    if (np_value_count(value) < LEAST_BYTES / (int)neap_type_size(value->type)) {
        return false;
    }
    promise *made = NP_NEW(&planner->work, promise, 1);
    np_provenance *from =
        np_provenance_of_folding(&planner->provenance, &planner->work, value, made);
    if (from) {
        *made = (promise){planner, copy_tree(planner, value)};
        from->compute = compute;
        np_become_constant(value, made);
    }
    return from != NULL;
}

const void *np_constant_elements(np_planner *planner, const void *data, size_t bytes)
{
    const promise *made = promise_at(planner, data);
    if (!made) {
        return data;
    }
    void *elements = np_region_bulk(&planner->work, bytes);
    compute(made, elements);
    np_provenance_of_folding(&planner->provenance, &planner->work, made->root, elements);
    return elements;
}

typedef struct sharing {
    np_planner *planner;
    const np_buffer *buffer;
    const np_provenance *from;
    void *elements;
} sharing;

static void write_elements(void *argument)
{
    const sharing *s = argument;
    if (s->from->compute) {
        compute(s->buffer->data, s->elements);
    } else {
        memcpy(s->elements, s->buffer->data, (size_t)s->buffer->bytes);
    }
}

static neap_status fill(void *user, void *elements)
{
    sharing *s = user;
    s->elements = elements;
    return np_protect(&s->planner->trap, write_elements, s);
}

static void share(np_planner *planner, const np_sink *sink, np_buffer *buffer)
{
    const np_provenance *from = np_provenance_find(&planner->provenance, buffer->data);
    if (from && from->formula.count > 0) {
        np_cache_request request = {from->source,
                                    {from->formula},
                                    (size_t)buffer->bytes,
                                    fill,
                                    &(sharing){planner, buffer, from}};
        buffer->data = np_cache_obtain(sink->context->cache, sink->lasting, &request);
        *np_table_place(&planner->graph_data, &planner->work, &buffer->data, sizeof buffer->data) =
            buffer;
    }
}

void np_share_folded_constants(np_planner *planner, const np_sink *sink)
{
    for (size_t i = 0; sink->provenance && i < sink->uses.count; i++) {
        np_buffer *buffer = sink->uses.items[i].buffer;
        if (buffer->kind == NP_BUFFER_CONSTANT && buffer->bytes >= LEAST_BYTES) {
            share(planner, sink, buffer);
        }
    }
}
