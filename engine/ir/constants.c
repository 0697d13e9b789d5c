#include "ir/constants.h"

#include "ir/contents.h"
#include "ir/views.h"

#include <string.h>

static np_value *emit_constant(np_builder *b, neap_type type, const np_shape *shape,
                               const void *data)
{
    np_value *value = np_emit(b, NP_CONSTANT, type, shape, NULL, 0, NULL, 0);
    value->data = data;
    return value;
}

np_value *np_constant(np_builder *b, neap_type type, const np_shape *shape, const void *data)
{
    np_value *value = emit_constant(b, type, shape, data);
    int count = np_contents_count(type, shape);
    if (count < 0) {
        return value;
    }
    np_dim *contents = NP_NEW(b->region, np_dim, count);
    for (int i = 0; i < count; i++) {
        int64_t element = np_element_int((const char *)data + i * neap_type_size(type), type);
        contents[i] = np_dim_of(element);
        if (contents[i].code != element) {
            return value;
        }
    }
    value->contents = contents;
    return value;
}

np_value *np_new_constant(np_builder *b, neap_type type, const np_shape *shape, void **data)
{
    int64_t count = np_dim_fixed(b, np_shape_count(b, shape));
    np_value *value = emit_constant(b, type, shape, NULL);
    value->data = *data = np_region_allocate(b->region, (size_t)count, neap_type_size(type));
    return value;
}

np_value *np_tensor_constant(np_builder *b, const neap_tensor *tensor)
{
    np_shape shape = np_shape_of(b, tensor->spec.rank, tensor->spec.shape);
    return np_constant(b, tensor->spec.type, &shape, tensor->data);
}

np_value *np_literal(np_builder *b, const neap_tensor *exact)
{
    np_value *value;
    if (exact->spec.type == NEAP_F64) {
        np_shape shape = np_shape_of(b, exact->spec.rank, exact->spec.shape);
        void *data;
        value = np_new_constant(b, NEAP_F32, &shape, &data);
        for (int64_t i = 0; i < exact->count; i++) {
            ((float *)data)[i] = (float)((const double *)(const void *)exact->data)[i];
        }
    } else {
        value = np_tensor_constant(b, exact);
    }
    value->literal = exact;
    return value;
}

static np_value *scalar_literal(np_builder *b, neap_type type, const void *element)
{
    neap_tensor *exact = NP_NEW(b->region, neap_tensor, 1);
    exact->spec.type = type;
    exact->count = 1;
    exact->bytes = neap_type_size(type);
    exact->data = np_region_copy(b->region, element, exact->bytes);
    return np_literal(b, exact);
}

np_value *np_number(np_builder *b, double number)
{
    return scalar_literal(b, NEAP_F64, &number);
}

np_value *np_integer(np_builder *b, int64_t integer)
{
    return scalar_literal(b, NEAP_I64, &integer);
}

np_value *np_scalar(np_builder *b, neap_type type, double number)
{
    void *data = np_region_allocate(b->region, 1, neap_type_size(type));
    np_element_set_float(data, type, number);
    return np_constant(b, type, &(np_shape){0}, data);
}

np_value *np_sizes(np_builder *b, const np_shape *shape, const np_dim *sizes)
{
    size_t count = (size_t)np_dim_fixed(b, np_shape_count(b, shape));
    int64_t *numbers = NP_NEW(b->region, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        if (!np_dim_is_number(sizes[i])) {
            np_value *value =
                np_emit(b, NP_SIZES, NEAP_I64, shape, NULL, 0, sizes, count * sizeof *sizes);
            value->contents = count <= NP_MAX_CONTENTS ? value->details : NULL;
            return value;
        }
        numbers[i] = sizes[i].code;
    }
    return np_constant(b, NEAP_I64, shape, numbers);
}

np_value *np_size(np_builder *b, np_dim size)
{
    return np_sizes(b, &(np_shape){0}, &size);
}

np_value *np_coordinate(np_builder *b, neap_type type, const np_shape *shape, int axis)
{
    np_shape line = {1, {shape->dims[axis]}};
    np_dim strides[NEAP_MAX_RANK] = {{0}};
    strides[axis] = np_dim_of(1);
    return np_view(b, np_emit(b, NP_INDEX, type, &line, NULL, 0, NULL, 0), shape, np_dim_of(0),
                   strides);
}

bool np_is_uniform(const np_value *x, double *number)
{
    for (int depth = 0; x->kind == NP_VIEW && depth < NEAP_MAX_RANK; depth++) {
        x = x->operands[0];
    }
    int count = np_contents_count(NEAP_I64, &x->shape);
    if (x->kind != NP_CONSTANT || count < 1) {
        return false;
    }
    neap_type type = x->literal ? x->literal->spec.type : x->type;
    const char *data = x->literal ? x->literal->data : x->data;
    size_t size = neap_type_size(type);
    *number = np_element_float(data, type);
    return memcmp(data, data + size, (count - 1) * size) == 0;
}
