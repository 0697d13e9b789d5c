/* Storing a value that no reader computes, in loops of its own. */
#include "compile/fuser.h"

#include "ir/views.h"

static void store_parts(np_fuser *f, const np_value *concat, np_buffer *buffer)
{
    int axis = (int)((const np_concat_details *)concat->details)->axis;
    np_domain shape = np_domain_of(concat);
    np_affine to = np_affine_dense(f->builder, &shape);
    for (int i = 0; i < concat->operand_count; i++) {
        np_domain part = np_domain_of(concat->operands[i]);
        np_cluster_open(f, concat->operands[i], &part, buffer, &to, concat->origin);
        to.offset = np_dim_add(f->builder, to.offset,
                               np_dim_mul(f->builder, part.extents[axis], to.strides[axis]));
    }
}

bool np_joins_channels(np_fuser *f, const np_value *concat)
{
    int axis = (int)((const np_concat_details *)concat->details)->axis;
    np_domain shape = np_domain_of(concat);
    return shape.extents[axis].code <= NP_MAX_CHANNELS &&
           np_dim_is(np_affine_dense(f->builder, &shape).strides[axis], 1);
}

/* Interleaved channels are split into planes fastest by walking them in their own order. */
static bool store_planes(np_fuser *f, const np_value *view, np_buffer *buffer)
{
    int order[NEAP_MAX_RANK];
    np_domain shape = np_domain_of(view);
    if (shape.rank < 2 || !np_is_permutation(f->builder, view, order) ||
        order[shape.rank - 1] == shape.rank - 1 ||
        shape.extents[order[shape.rank - 1]].code > NP_MAX_CHANNELS) {
        return false;
    }
    np_affine dense = np_affine_dense(f->builder, &shape);
    np_domain walked = shape;
    np_affine to = {0};
    for (int axis = 0; axis < shape.rank; axis++) {
        walked.extents[axis] = shape.extents[order[axis]];
        to.strides[axis] = dense.strides[order[axis]];
    }
    np_cluster_open(f, view->operands[0], &walked, buffer, &to, view->origin);
    return true;
}

/* An output that only reshapes a value lends that value its buffer. */
static bool lend_buffer(np_fuser *f, const np_value *view)
{
    if (!np_is_reshape(f->builder, view) || np_is_leaf(view->operands[0])) {
        return false;
    }
    np_demand *demand = &f->demands[view->id];
    np_demand *source = &f->demands[view->operands[0]->id];
    if (source->buffer || !demand->buffer ||
        (f->fusion == NEAP_FUSION_OFF && view->origin != view->operands[0]->origin)) {
        return false;
    }
    source->buffer = demand->buffer;
    source->first_reader = demand->first_reader;
    return true;
}

void np_load_rest(np_fuser *f, const np_value *value)
{
    for (np_site *site = f->demands[value->id].sites; site; site = site->next) {
        if (!site->computed) {
            np_site_load(f, site);
        }
    }
}

void np_store_alone(np_fuser *f, const np_value *value)
{
    np_load_rest(f, value);
    np_buffer *buffer = np_fuser_buffer(f, value, 0);
    if (value->kind == NP_CONCAT && !np_joins_channels(f, value)) {
        store_parts(f, value, buffer);
    } else if (!lend_buffer(f, value) && !store_planes(f, value, buffer)) {
        np_domain shape = np_domain_of(value);
        np_affine dense = np_affine_dense(f->builder, &shape);
        np_site_compute(f, np_cluster_open(f, value, &shape, buffer, &dense, value->origin));
    }
}
