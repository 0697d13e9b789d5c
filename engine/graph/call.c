#include "graph/call.h"

#include "ir/constants.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

static const neap_parameter *parameter_of(const np_call *call, const char *name)
{
    const neap_parameter *parameter = call->op->parameters;
    while (parameter->name && strcmp(parameter->name, name) != 0) {
        parameter++;
    }
    if (!parameter->name) {
        np_fail(call->builder, NEAP_ERROR_NAME, "its descriptor lacks '%s'", name);
    }
    return parameter;
}

bool np_given(const np_call *call, const char *name)
{
    return call->args[parameter_of(call, name) - call->op->parameters].kind != NEAP_ARG_NONE;
}

static neap_arg parse_word(np_region *region, const char *text, size_t length)
{
    int64_t integer;
    double number;
    if (np_parse_int(text, length, &integer) == length) {
        return neap_arg_int(integer);
    }
    if (np_parse_float(text, length, &number) == length) {
        return neap_arg_float(number);
    }
    const char *word = np_region_substring(region, text, length);
    int truth = np_word_index("false|true", word);
    return truth < 0 ? neap_arg_text(word) : neap_arg_bool(truth);
}

static neap_arg parse_fallback(np_region *region, const neap_parameter *parameter)
{
    const char *text = parameter->fallback;
    if (!text || !*text) {
        return neap_arg_of(NEAP_ARG_NONE);
    }
    if (parameter->kind == NEAP_ATTRIBUTE_TEXT || parameter->kind == NEAP_ATTRIBUTE_CHOICE) {
        return neap_arg_text(text);
    }
    if (*text != '[') {
        return parse_word(region, text, strlen(text));
    }
    NP_LIST(neap_arg) items = {0};
    for (text += strspn(text, "[ "); *text && *text != ']'; text += strspn(text, ", ")) {
        size_t length = strcspn(text, ",]");
        NP_PUSH(region, &items, parse_word(region, text, length));
        text += length;
    }
    return neap_arg_list(items.items, items.count);
}

neap_arg np_argument(np_call *call, const char *name)
{
    const neap_parameter *parameter = parameter_of(call, name);
    const neap_arg *given = &call->args[parameter - call->op->parameters];
    return given->kind ? *given : parse_fallback(call->builder->region, parameter);
}

/* An argument as a list: nothing is an empty one, and anything else a list of one. */
static const neap_arg *items_of(const neap_arg *arg, size_t *count)
{
    *count = arg->kind == NEAP_ARG_LIST ? arg->as.list.count : arg->kind != NEAP_ARG_NONE;
    return arg->kind == NEAP_ARG_LIST ? arg->as.list.items : arg;
}

static np_value *as_operand(np_call *call, const neap_arg *arg)
{
    switch (arg->kind) {
    case NEAP_ARG_VALUE:
        return call->resolve(call, arg->as.value);
    case NEAP_ARG_INT:
        return np_integer(call->builder, arg->as.integer);
    case NEAP_ARG_FLOAT:
        return np_number(call->builder, arg->as.number);
    case NEAP_ARG_BOOL:
        return np_scalar(call->builder, NEAP_BOOL, arg->as.boolean);
    default:
        return NULL;
    }
}

np_value *np_operand(np_call *call, const char *name)
{
    neap_arg arg = np_argument(call, name);
    return as_operand(call, &arg);
}

np_value_list np_operands(np_call *call, const char *name)
{
    neap_arg arg = np_argument(call, name);
    size_t count;
    const neap_arg *items = items_of(&arg, &count);
    np_value_list list = {NP_NEW(call->builder->region, np_value *, count), (int)count};
    for (size_t i = 0; i < count; i++) {
        list.items[i] = as_operand(call, &items[i]);
    }
    return list;
}

/* Bounds the work of reading an attribute from a value. */
static int64_t attribute_length(np_call *call, const char *name, const np_value *value)
{
    np_builder *b = call->builder;
    int64_t count = np_dim_fixed(b, np_shape_count(b, &value->shape));
    if (count > 1 << 20) {
        np_fail(b, NEAP_ERROR_LIMIT, "%s is too large for the attribute '%s'",
                np_value_text(b, value), name);
    }
    return count;
}

np_dim_list np_sizes_of(np_call *call, const char *name)
{
    np_builder *b = call->builder;
    neap_arg arg = np_argument(call, name);
    size_t count;
    const neap_arg *items = items_of(&arg, &count);
    NP_LIST(np_dim) sizes = {0};
    NP_RESERVE(b->region, &sizes);
    for (const neap_arg *item = items; item < items + count; item++) {
        if (item->kind == NEAP_ARG_INT) {
            NP_PUSH(b->region, &sizes, np_dim_of(item->as.integer));
            continue;
        }
        np_value *value = as_operand(call, item);
        if (!value) {
            np_fail(b, NEAP_ERROR_ARGUMENT, "'%s' must hold integers here", name);
        }
        int64_t length = attribute_length(call, name, value);
        const np_dim *known = np_known_dims(b, value);
        for (int64_t i = 0; i < length; i++) {
            NP_PUSH(b->region, &sizes, known[i]);
        }
    }
    return (np_dim_list){sizes.items, (int)sizes.count};
}

np_float_list np_floats(np_call *call, const char *name)
{
    np_builder *b = call->builder;
    neap_arg arg = np_argument(call, name);
    size_t count;
    const neap_arg *items = items_of(&arg, &count);
    NP_LIST(double) numbers = {0};
    NP_RESERVE(b->region, &numbers);
    for (const neap_arg *item = items; item < items + count; item++) {
        np_value *value = as_operand(call, item);
        int64_t length = attribute_length(call, name, value);
        neap_type type = value->literal ? value->literal->spec.type : value->type;
        const char *data = value->literal ? value->literal->data : np_known(b, value);
        for (int64_t i = 0; i < length; i++) {
            NP_PUSH(b->region, &numbers, np_element_float(data + i * neap_type_size(type), type));
        }
    }
    return (np_float_list){numbers.items, (int)numbers.count};
}

np_int_list np_ints(np_call *call, const char *name)
{
    np_dim_list sizes = np_sizes_of(call, name);
    int64_t *integers = NP_NEW(call->builder->region, int64_t, sizes.count);
    for (int i = 0; i < sizes.count; i++) {
        integers[i] = np_dim_fixed(call->builder, sizes.items[i]);
    }
    return (np_int_list){integers, sizes.count};
}

/* Whether there is the one number. There may be none only if the attribute was left out. */
static bool is_single(np_call *call, const char *name, int count)
{
    if (count != 1 && np_given(call, name)) {
        np_fail(call->builder, NEAP_ERROR_ARGUMENT, "'%s' must be one number, but has %d", name,
                count);
    }
    return count == 1;
}

np_dim np_size_of(np_call *call, const char *name)
{
    np_dim_list sizes = np_sizes_of(call, name);
    return is_single(call, name, sizes.count) ? sizes.items[0] : np_dim_of(0);
}

int64_t np_int(np_call *call, const char *name)
{
    neap_arg arg = np_argument(call, name);
    return arg.kind == NEAP_ARG_INT ? arg.as.integer
                                    : np_dim_fixed(call->builder, np_size_of(call, name));
}

double np_float(np_call *call, const char *name)
{
    np_float_list numbers = np_floats(call, name);
    return is_single(call, name, numbers.count) ? numbers.items[0] : 0;
}

bool np_bool(np_call *call, const char *name)
{
    return np_float(call, name) != 0;
}

const char *np_text_of(np_call *call, const char *name)
{
    neap_arg arg = np_argument(call, name);
    return arg.kind == NEAP_ARG_TEXT ? arg.as.text : NULL;
}

neap_type np_type(np_call *call, const char *name)
{
    const char *text = np_text_of(call, name);
    return text ? neap_type_parse(text) : NEAP_NO_TYPE;
}

np_int_list np_choices(np_call *call, const char *name)
{
    neap_arg arg = np_argument(call, name);
    size_t count;
    const neap_arg *items = items_of(&arg, &count);
    int64_t *choices = NP_NEW(call->builder->region, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        choices[i] = np_word_index(parameter_of(call, name)->choices, items[i].as.text);
    }
    return (np_int_list){choices, (int)count};
}

int np_choice(np_call *call, const char *name)
{
    np_int_list choices = np_choices(call, name);
    return choices.count ? (int)choices.items[0] : 0;
}

np_shape np_shape_from(np_call *call, const char *name)
{
    np_dim_list sizes = np_sizes_of(call, name);
    np_shape shape = {0};
    for (int i = 0; i < sizes.count; i++) {
        np_shape_append(call->builder, &shape, sizes.items[i]);
    }
    return shape;
}

int np_axis(np_call *call, const char *name, int rank)
{
    return np_axis_of(call->builder, np_int(call, name), rank);
}

unsigned np_axes(np_call *call, const char *name, int rank)
{
    np_int_list listed = np_ints(call, name);
    unsigned axes = 0;
    for (int i = 0; i < listed.count; i++) {
        int axis = np_axis_of(call->builder, listed.items[i], rank);
        if (axes & 1U << axis) {
            np_fail(call->builder, NEAP_ERROR_ARGUMENT, "'%s' lists axis %d twice", name, axis);
        }
        axes |= 1U << axis;
    }
    return axes;
}

void np_yield(np_call *call, np_value *result)
{
    NP_PUSH(call->builder->region, &call->results, result);
}

void np_promise(np_call *call, int64_t count)
{
    enum { MOST_RESULTS = 65536 };
    if (count < 1 || count > MOST_RESULTS) {
        np_fail(call->builder, NEAP_ERROR_RANGE, "it can give 1 to %d results, but not %" PRId64,
                MOST_RESULTS, count);
    }
    call->promised = (size_t)count;
}
