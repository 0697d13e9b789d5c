/* The operators whose meaning in ONNX is not quite that of one operation. */
#include "formats/onnx/operators.h"

#include <float.h>
#include <string.h>

#define ITEMS(...) (const neap_arg[]){__VA_ARGS__}, NP_COUNT(((const neap_arg[]){__VA_ARGS__}))
#define LIST(...) neap_arg_list(ITEMS(__VA_ARGS__))
#define INT(integer) neap_arg_int(integer)

/* Adds another operation, and gives its first result as an argument. */
#define APPLY(call, operation, ...) first(np_onnx_add_other(call, operation, ITEMS(__VA_ARGS__)))

static neap_arg first(neap_values results)
{
    return neap_arg_value(results.items[0]);
}

static neap_values as_results(const np_onnx_call *call, const neap_arg *args, size_t count)
{
    const neap_value **values = NP_NEW(call->importer->region, const neap_value *, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = args[i].as.value;
    }
    return (neap_values){values, count};
}

static neap_arg required_input(const np_onnx_call *call, size_t index)
{
    if (np_onnx_input_type(call, index) == NEAP_NO_TYPE) {
        NP_ONNX_FAIL(call->importer, NEAP_ERROR_FORMAT, "%s lacks its input %zu",
                     call->node->op_type, index);
    }
    return neap_arg_value(
        np_onnx_use_value(call->importer, call->node->inputs.items[index])->value);
}

static neap_arg cast(np_onnx_call *call, neap_arg x, neap_type type)
{
    return APPLY(call, "cast", x, neap_arg_text(neap_type_name(type)));
}

/* The result in the type of the first input. */
static neap_values cast_back(np_onnx_call *call, neap_arg result)
{
    neap_type type = np_onnx_input_type(call, 0);
    bool already = result.as.value->certainty != NP_UNKNOWN && result.as.value->type == type;
    return as_results(call, ITEMS(already ? result : cast(call, result, type)));
}

static bool takes_floats(const np_onnx_call *call)
{
    return neap_type_is_float(np_onnx_input_type(call, 0));
}

neap_values np_onnx_keep_type(np_onnx_call *call)
{
    neap_values results = np_onnx_add(call);
    return takes_floats(call) ? results : cast_back(call, first(results));
}

/* For integers, which the operation would take as f32 and so lose digits. */
neap_values np_onnx_through_f64(np_onnx_call *call)
{
    if (!takes_floats(call)) {
        np_onnx_set(call, "x", cast(call, required_input(call, 0), NEAP_F64));
    }
    return np_onnx_keep_type(call);
}

neap_values np_onnx_div(np_onnx_call *call)
{
    return np_onnx_add_other(call, takes_floats(call) ? "div" : "trunc_div", call->args,
                             call->arg_count);
}

neap_values np_onnx_pow(np_onnx_call *call)
{
    neap_type exponent = np_onnx_input_type(call, 1);
    if (exponent == np_onnx_input_type(call, 0)) {
        return np_onnx_add(call);
    }
    if (!takes_floats(call)) {
        neap_type wide = neap_type_is_float(exponent) ? NEAP_F64 : NEAP_I64;
        np_onnx_set(call, "x", cast(call, required_input(call, 0), wide));
        np_onnx_set(call, "y", cast(call, required_input(call, 1), wide));
    }
    return cast_back(call, first(np_onnx_add(call)));
}

/* It adds no node, so that a constant stays one for its readers. */
neap_values np_onnx_identity(np_onnx_call *call)
{
    return as_results(call, ITEMS(required_input(call, 0)));
}

/* Of a number or a list of them. */
static neap_tensor *tensor_of_numbers(const np_onnx_call *call, neap_arg arg, bool floats)
{
    bool is_list = arg.kind == NEAP_ARG_LIST;
    const neap_arg *items = is_list ? arg.as.list.items : &arg;
    int64_t count = is_list ? (int64_t)arg.as.list.count : 1;
    neap_spec spec = {floats ? NEAP_F32 : NEAP_I64, is_list, {is_list ? count : 0}};
    neap_tensor *tensor = np_tensor_in(call->importer->region, &spec);
    for (int64_t i = 0; i < count; i++) {
        char *element = tensor->data + (size_t)i * neap_type_size(spec.type);
        if (floats) {
            np_element_set_float(element, spec.type, items[i].as.number);
        } else {
            np_element_set_int(element, spec.type, items[i].as.integer);
        }
    }
    return tensor;
}

neap_values np_onnx_constant(np_onnx_call *call)
{
    const np_onnx_attributes *attributes = &call->node->attributes;
    int64_t kind = attributes->count == 1 ? attributes->items[0].kind : 0;
    bool floats = kind == NP_ONNX_FLOAT || kind == NP_ONNX_FLOATS;
    neap_arg value = np_onnx_get(call, "x");
    if (floats || kind == NP_ONNX_INT || kind == NP_ONNX_INTS) {
        neap_tensor *tensor =
            tensor_of_numbers(call, np_onnx_attribute_arg(attributes->items), floats);
        value = neap_arg_value(np_onnx_share(call->importer, tensor));
    } else if (kind != NP_ONNX_TENSOR || value.kind != NEAP_ARG_VALUE) {
        NP_ONNX_FAIL(call->importer, NEAP_ERROR_FORMAT, "Constant needs exactly one value");
    }
    return as_results(call, &value, 1);
}

/* Before opset 11, a bound that is left out is the largest f32. */
neap_values np_onnx_clip(np_onnx_call *call)
{
    if (call->node->opset < 11 && call->node->inputs.count == 1 && takes_floats(call)) {
        np_onnx_set(call, "min", np_onnx_attribute_or(call, "min", neap_arg_float(-FLT_MAX)));
        np_onnx_set(call, "max", np_onnx_attribute_or(call, "max", neap_arg_float(FLT_MAX)));
    }
    return np_onnx_add(call);
}

neap_values np_onnx_split(np_onnx_call *call)
{
    if (np_onnx_get(call, "num_outputs").kind == NEAP_ARG_NONE) {
        np_onnx_set(call, "num_outputs", INT((int64_t)call->node->outputs.count));
    }
    return np_onnx_add(call);
}

/* Before opset 10, the mask has the data's type. */
neap_values np_onnx_dropout(np_onnx_call *call)
{
    neap_values results = np_onnx_add(call);
    if (call->node->opset >= 10 || call->node->outputs.count < 2) {
        return results;
    }
    neap_values mask = cast_back(call, neap_arg_value(results.items[1]));
    return as_results(call, ITEMS(first(results), first(mask)));
}

neap_values np_onnx_dft(np_onnx_call *call)
{
    if (np_onnx_get(call, "axis").kind == NEAP_ARG_NONE) {
        np_onnx_set(call, "axis", INT(call->node->opset < 20 ? 1 : -2));
    }
    return np_onnx_add(call);
}

/* Before opset 13, it works on all the axes from `axis` on at once. */
neap_values np_onnx_softmax(np_onnx_call *call)
{
    bool flattens = call->node->opset < 13;
    neap_arg x = required_input(call, 0);
    neap_arg axis = np_onnx_attribute_or(call, "axis", INT(flattens ? 1 : -1));
    bool is_last = axis.as.integer == -1 || (x.as.value->certainty != NP_UNKNOWN &&
                                             axis.as.integer == x.as.value->shape.rank - 1);
    if (!flattens || is_last) {
        np_onnx_set(call, "axis", axis);
        return np_onnx_add(call);
    }
    np_onnx_set(call, "x", APPLY(call, "flatten", x, axis));
    np_onnx_set(call, "axis", INT(-1));
    neap_arg rows = first(np_onnx_add(call));
    neap_arg shape = APPLY(call, "shape_of", x);
    return np_onnx_add_other(call, "reshape", ITEMS(rows, shape, neap_arg_bool(true)));
}

static bool may_shrink(neap_arg scales)
{
    const np_node *node = scales.kind == NEAP_ARG_VALUE ? scales.as.value->node : NULL;
    if (!node || node->kind != NP_NODE_CONSTANT) {
        return node != NULL;
    }
    for (int64_t i = 0; i < node->tensor->count; i++) {
        if (neap_tensor_get_float(node->tensor, i) < 1) {
            return true;
        }
    }
    return false;
}

/* Before opset 11, positions scale from the corner, and the nearest one rounds down on an axis that
 * grows but up on one that shrinks. */
neap_values np_onnx_resize(np_onnx_call *call)
{
    bool is_upsample = strcmp(call->node->op_type, "Upsample") == 0;
    if (call->node->opset >= 11 && !is_upsample) {
        return np_onnx_keep_type(call);
    }
    np_onnx_set(call, "coordinate_transformation_mode", neap_arg_text("asymmetric"));
    neap_arg scales = np_onnx_get(call, "scales");
    const char *mode = np_onnx_attribute_or(call, "mode", neap_arg_text("nearest")).as.text;
    if (!is_upsample && np_same_word(mode, "nearest") && may_shrink(scales)) {
        np_onnx_set(call, "nearest_mode", neap_arg_text("ceil"));
        np_onnx_set(call, "scales", APPLY(call, "min", scales, INT(1)));
        np_onnx_set(call, "x", first(np_onnx_add(call)));
        np_onnx_set(call, "scales", APPLY(call, "max", scales, INT(1)));
    }
    np_onnx_set(call, "nearest_mode", neap_arg_text("floor"));
    return np_onnx_keep_type(call);
}

static neap_arg blend(np_onnx_call *call, neap_arg running, neap_arg current, double momentum)
{
    neap_arg kept = APPLY(call, "mul", running, neap_arg_float(momentum));
    neap_arg added = APPLY(call, "mul", current, neap_arg_float(1 - momentum));
    return APPLY(call, "cast_like", APPLY(call, "add", kept, added), running);
}

/* In training mode it normalises by the batch's own statistics, and updates the running ones. */
neap_values np_onnx_batch_normalization(np_onnx_call *call)
{
    enum { MEAN = 3, VARIANCE = 4 };
    if (np_onnx_attribute_or(call, "training_mode", INT(0)).as.integer == 0) {
        return np_onnx_add(call);
    }
    double momentum = np_onnx_attribute_or(call, "momentum", neap_arg_float(0.9F)).as.number;
    neap_arg x = APPLY(call, "reshape", required_input(call, 0), LIST(INT(0), INT(0), INT(-1)));
    neap_arg axes = LIST(INT(0), INT(2));
    neap_arg mean = APPLY(call, "mean", x, axes);
    neap_arg deviation = APPLY(call, "sub", x, APPLY(call, "unsqueeze", mean, INT(1)));
    neap_arg variance = APPLY(call, "mean", APPLY(call, "mul", deviation, deviation), axes);
    np_onnx_set(call, call->op->parameters[MEAN].name, mean);
    np_onnx_set(call, call->op->parameters[VARIANCE].name, variance);
    neap_arg y = first(np_onnx_add(call));
    mean = blend(call, required_input(call, MEAN), mean, momentum);
    variance = blend(call, required_input(call, VARIANCE), variance, momentum);
    return as_results(call, ITEMS(y, mean, variance));
}

/* Before opset 21, the scale and the bias are per group instead of per channel. */
neap_values np_onnx_group_normalization(np_onnx_call *call)
{
    for (size_t i = 1; call->node->opset < 21 && i <= 2; i++) {
        neap_arg column = APPLY(call, "unsqueeze", required_input(call, i), INT(1));
        neap_arg channels = APPLY(call, "shape_of", required_input(call, 0), INT(1), INT(2));
        neap_arg width = APPLY(call, "floor_div", channels, APPLY(call, "size", column));
        neap_arg spread = APPLY(call, "expand", column, width);
        np_onnx_set(call, call->op->parameters[i].name, APPLY(call, "reshape", spread, INT(-1)));
    }
    return np_onnx_add(call);
}
