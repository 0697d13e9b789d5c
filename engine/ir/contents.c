#include "ir/contents.h"

#include "ir/constants.h"

int np_contents_count(neap_type type, const np_shape *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size = shape->dims[axis].code;
        if (size > NP_MAX_CONTENTS || (count *= size) > NP_MAX_CONTENTS) {
            return -1;
        }
    }
    return type == NEAP_I64 || type == NEAP_I32 ? (int)count : -1;
}

static bool view_element(const np_value *view, int position, np_dim *element)
{
    const np_view_details *details = view->details;
    int64_t at = details->offset.code;
    bool numbers = np_dim_is_number(details->offset);
    for (int axis = view->shape.rank - 1; numbers && axis >= 0; axis--) {
        int64_t size = view->shape.dims[axis].code;
        numbers = np_dim_is_number(details->strides[axis]);
        at += numbers ? position % size * details->strides[axis].code : 0;
        position = (int)(position / size);
    }
    if (numbers) {
        *element = view->operands[0]->contents[at];
    }
    return numbers;
}

static bool is_modest(const np_builder *b, np_dim d)
{
    np_dim_bounds range = np_dim_range(b, d);
    return !np_dim_is_number(d) || (range.low >= INT32_MIN && range.high <= INT32_MAX);
}

static bool map_element(np_builder *b, const np_value *map, int position, np_dim *element)
{
    const np_map_details *details = map->details;
    np_dim x = map->operands[0]->contents[position];
    np_dim y = map->operands[map->operand_count - 1]->contents[position];
    if (!is_modest(b, x) || !is_modest(b, y)) {
        return false;
    }
    switch (details->opcode) {
    case NK_CONVERT:
        *element = x;
        return true;
    case NK_CHECK_INDEX:
        *element = x.code < 0 ? np_dim_add(b, x, details->bound) : x;
        return np_dim_range(b, *element).low >= 0 &&
               np_dim_surely_less(b, *element, details->bound);
    case NK_NEG:
        *element = np_dim_sub(b, np_dim_of(0), x);
        return true;
    case NK_ADD:
        *element = np_dim_add(b, x, y);
        return true;
    case NK_SUB:
        *element = np_dim_sub(b, x, y);
        return true;
    case NK_MUL:
        *element = np_dim_mul(b, x, y);
        return true;
    case NK_MIN:
        *element = np_dim_min(b, x, y);
        return true;
    case NK_MAX:
        *element = np_dim_max(b, x, y);
        return true;
    case NK_DIV:
        /* Truncating and flooring agree here. */
        if (np_dim_range(b, x).low < 0 || np_dim_range(b, y).low <= 0) {
            return false;
        }
        *element = np_dim_div(b, x, y);
        return true;
    default:
        return false;
    }
}

static bool gather_element(const np_value *gather, int position, np_dim *element)
{
    const np_value *table = gather->operands[0];
    int64_t at = gather->operands[1]->contents[position].code;
    if (at < 0 || at >= np_contents_count(table->type, &table->shape)) {
        return false;
    }
    *element = table->contents[at];
    return true;
}

static bool concat_element(np_builder *b, const np_value *concat, int position, np_dim *element)
{
    int axis = (int)((const np_concat_details *)concat->details)->axis;
    int64_t span = np_shape_span(b, &concat->shape, axis, concat->shape.rank).code;
    int64_t within = position % span;
    for (int i = 0; i < concat->operand_count; i++) {
        const np_value *part = concat->operands[i];
        int64_t part_span = np_shape_span(b, &part->shape, axis, part->shape.rank).code;
        if (within < part_span) {
            *element = part->contents[position / span * part_span + within];
            return true;
        }
        within -= part_span;
    }
    return false;
}

static bool element_of(np_builder *b, const np_value *value, int position, np_dim *element)
{
    switch (value->kind) {
    case NP_VIEW:
        return view_element(value, position, element);
    case NP_MAP:
        return map_element(b, value, position, element);
    case NP_GATHER:
        return gather_element(value, position, element);
    default:
        return concat_element(b, value, position, element);
    }
}

np_value *np_fold_contents(np_builder *b, np_value *value)
{
    int count = np_contents_count(value->type, &value->shape);
    for (int i = 0; i < value->operand_count; i++) {
        if (count < 0 || !value->operands[i]->contents) {
            return value;
        }
    }
    np_dim elements[NP_MAX_CONTENTS] = {{0}};
    bool numbers = true;
    for (int i = 0; i < count; i++) {
        if (!element_of(b, value, i, &elements[i]) ||
            (value->type == NEAP_I32 && !is_modest(b, elements[i]))) {
            return value;
        }
        numbers = numbers && np_dim_is_number(elements[i]);
    }
    if (!numbers) {
        value->contents = np_region_copy(b->region, elements, count * sizeof *elements);
        return value;
    }
    size_t size = neap_type_size(value->type);
    char *data = np_region_allocate(b->region, count, size);
    for (int i = 0; i < count; i++) {
        np_element_set_int(data + i * size, value->type, elements[i].code);
    }
    return np_constant(b, value->type, &value->shape, data);
}
