#include "compile/operands.h"

#include "compile/affine.h"

static np_access access_of(const np_value *value, const np_affine *walk)
{
    np_access access = {.type = value->type, .rank = value->shape.rank, .offset = walk->offset};
    for (int axis = 0; axis < access.rank; axis++) {
        access.shape[axis] = value->shape.dims[axis].code;
        access.strides[axis] = walk->strides[axis];
    }
    return access;
}

np_access np_whole_access(const np_value *value)
{
    np_domain domain = np_domain_of(value);
    np_affine dense = np_affine_dense(&domain);
    return access_of(value, &dense);
}

/* A map is best computed for just the part that is read, and in the order that it is read. */
static bool has_own_buffer(const np_value *value)
{
    return np_is_leaf(value) || value->kind >= NP_CONCAT;
}

np_value *np_operand_source(const np_backend *backend, const np_value *reader, int operand,
                            np_access *access)
{
    np_value *value = reader->operands[operand];
    *access = np_whole_access(value);
    if (value->kind != NP_VIEW || np_value_count(value) == 0) {
        return value;
    }
    np_value *source = value->operands[0];
    np_affine walk = np_affine_of_view(value);
    np_access strided = access_of(value, &walk);
    if (np_value_count(value) < np_value_count(source) && !has_own_buffer(source)) {
        return value;
    }
    if (np_access_is_dense(&strided)) {
        access->offset = strided.offset;
        return source;
    }
    if (reader->kind > NP_CONCAT && backend->takes_strides(reader, operand, &strided)) {
        *access = strided;
        return source;
    }
    return value;
}

bool np_is_free_operand(const np_backend *backend, const np_value *reader, const np_value *view)
{
    np_access access;
    for (int i = 0; i < reader->operand_count; i++) {
        if (reader->operands[i] == view && np_operand_source(backend, reader, i, &access) == view) {
            return false;
        }
    }
    return true;
}
