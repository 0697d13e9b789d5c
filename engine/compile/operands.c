#include "compile/operands.h"

#include "compile/affine.h"
#include "ir/dim_range.h"
#include "ir/views.h"

static np_access access_of(const np_value *value, const np_affine *walk)
{
    np_access access = {
        .type = value->type, .rank = value->shape.rank, .offset = walk->offset.code};
    for (int axis = 0; axis < access.rank; axis++) {
        access.shape[axis] = value->shape.dims[axis].code;
        access.strides[axis] = walk->strides[axis].code;
    }
    return access;
}

np_access np_whole_access(np_builder *b, const np_value *value)
{
    np_domain domain = np_domain_of(value);
    np_affine dense = np_affine_dense(b, &domain);
    return access_of(value, &dense);
}

/* A map is best computed for just the part that is read, and in the order that it is read. */
static bool may_read_through(const np_value *value)
{
    if (value->kind != NP_VIEW || np_value_count(value) == 0) {
        return false;
    }
    const np_value *source = value->operands[0];
    return np_value_count(value) >= np_value_count(source) || np_is_leaf(source) ||
           source->kind >= NP_CONCAT;
}

static bool takes_strides(const np_backend *backend, const np_value *reader, int operand,
                          const np_access *access)
{
    return reader->kind > NP_CONCAT && backend->takes_strides(reader, operand, access);
}

static np_access at_most(const np_builder *b, np_access access)
{
    access.offset = np_dim_at_most(b, (np_dim){access.offset});
    for (int axis = 0; axis < access.rank; axis++) {
        access.shape[axis] = np_dim_at_most(b, (np_dim){access.shape[axis]});
        access.strides[axis] = np_dim_at_most(b, (np_dim){access.strides[axis]});
    }
    return access;
}

np_value *np_operand_source(np_builder *b, const np_backend *backend, const np_value *reader,
                            int operand, np_access *access)
{
    np_value *value = reader->operands[operand];
    *access = np_whole_access(b, value);
    if (!may_read_through(value)) {
        return value;
    }
    np_affine walk = np_affine_of_view(value);
    if (np_walks_in_order(b, &value->shape, value->details)) {
        access->offset = walk.offset.code;
        return value->operands[0];
    }
    np_access strided = access_of(value, &walk);
    np_access largest = at_most(b, strided);
    if (!takes_strides(backend, reader, operand, &largest)) {
        return value;
    }
    *access = strided;
    return value->operands[0];
}

bool np_is_free_operand(const np_backend *backend, const np_value *reader, const np_value *view)
{
    if (!may_read_through(view)) {
        return false;
    }
    np_affine walk = np_affine_of_view(view);
    np_access strided = access_of(view, &walk);
    for (int i = 0; !np_access_is_dense(&strided) && i < reader->operand_count; i++) {
        if (reader->operands[i] == view && !takes_strides(backend, reader, i, &strided)) {
            return false;
        }
    }
    return true;
}
