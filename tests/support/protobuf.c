#include "support/protobuf.h"

#include <stdlib.h>
#include <string.h>

static unsigned char *lasting_bytes(size_t count)
{
    neap_error error;
    neap_tensor *memory = NULL;
    neap_spec spec = {NEAP_U8, 1, {(int64_t)count}};
    assert_ok(neap_tensor_create(op_context(), &spec, &memory, &error));
    return neap_tensor_edit(adopt_tensor(memory).as.tensor);
}

piece join_pieces(const piece *pieces, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += pieces[i].count;
    }
    unsigned char *data = lasting_bytes(total);
    for (size_t i = 0, at = 0; i < count; at += pieces[i++].count) {
        if (pieces[i].count > 0) {
            memcpy(data + at, pieces[i].data, pieces[i].count);
        }
    }
    return (piece){data, total};
}

enum { VARINT = 0, BYTES = 2, FIXED32 = 5, LONGEST_VARINT = 10 };

static piece varint(unsigned char buffer[LONGEST_VARINT], uint64_t value)
{
    size_t count = 0;
    for (; value >= 0x80; value >>= 7) {
        buffer[count++] = (unsigned char)(value | 0x80);
    }
    buffer[count++] = (unsigned char)value;
    return (piece){buffer, count};
}

static piece field(int number, int wire_type, piece head, piece body)
{
    unsigned char tag[LONGEST_VARINT];
    return JOIN(varint(tag, (uint64_t)(number << 3 | wire_type)), head, body);
}

piece int_field(int number, int64_t value)
{
    unsigned char buffer[LONGEST_VARINT];
    return field(number, VARINT, varint(buffer, (uint64_t)value), (piece){0});
}

piece float_field(int number, float value)
{
    return field(number, FIXED32, (piece){(unsigned char *)&value, sizeof value}, (piece){0});
}

piece bytes_field(int number, const void *data, size_t count)
{
    unsigned char length[LONGEST_VARINT];
    return field(number, BYTES, varint(length, count), (piece){data, count});
}

piece text_field(int number, const char *text)
{
    return bytes_field(number, text, strlen(text));
}

piece message_field(int number, piece contents)
{
    return bytes_field(number, contents.data, contents.count);
}

static piece each_word(const char *words, int number, piece (*write)(int number, const char *word))
{
    piece all = {0};
    for (; *words; words += strspn(words, " ")) {
        char word[64] = "";
        size_t length = strcspn(words, " ");
        assert_true(length < sizeof word);
        memcpy(word, words, length);
        all = JOIN(all, write(number, strcmp(word, "-") == 0 ? "" : word));
        words += length;
    }
    return all;
}

piece name_fields(int number, const char *names)
{
    return each_word(names, number, text_field);
}

static piece size_field(int number, const char *word)
{
    return int_field(number, strtoll(word, NULL, 10));
}

static piece dimension_field(int number, const char *word)
{
    bool is_number = word[0] && strchr("-0123456789", word[0]);
    return message_field(number, is_number ? size_field(1, word) : text_field(2, word));
}

piece opset(const char *domain, int version)
{
    return MESSAGE(8, text_field(1, domain), int_field(2, version));
}

piece node_fields(const char *op_type, const char *inputs, const char *outputs)
{
    return JOIN(name_fields(1, inputs), name_fields(2, outputs), text_field(4, op_type));
}

piece tensor_fields(const char *name, int type, const char *sizes)
{
    return JOIN(each_word(sizes, 1, size_field), int_field(2, type), text_field(8, name));
}

piece graph_input(const char *name, int type, const char *sizes)
{
    piece shape = sizes ? message_field(2, each_word(sizes, 1, dimension_field)) : (piece){0};
    piece tensor_type = MESSAGE(1, int_field(1, type), shape);
    return MESSAGE(11, text_field(1, name), message_field(2, tensor_type));
}

piece graph_output(const char *name)
{
    return message_field(12, text_field(1, name));
}

static piece raw_tensor(const char *name, neap_arg tensor)
{
    static const int types[] = {
        [NEAP_BOOL] = ONNX_BOOL, [NEAP_U8] = ONNX_UINT8,  [NEAP_I8] = ONNX_INT8,
        [NEAP_I32] = ONNX_INT32, [NEAP_I64] = ONNX_INT64, [NEAP_F32] = ONNX_FLOAT,
        [NEAP_F64] = ONNX_DOUBLE};
    const neap_tensor *t = tensor.as.tensor;
    const neap_spec *spec = neap_tensor_spec(t);
    piece all = tensor_fields(name, types[spec->type], "");
    for (int axis = 0; axis < spec->rank; axis++) {
        all = JOIN(all, int_field(1, spec->shape[axis]));
    }
    return JOIN(all, bytes_field(9, neap_tensor_data(t), neap_tensor_bytes(t)));
}

piece initializer(const char *name, neap_arg tensor)
{
    return message_field(5, raw_tensor(name, tensor));
}

static piece attribute(const char *name, int kind, piece value)
{
    return MESSAGE(5, text_field(1, name), value, int_field(20, kind));
}

piece float_attribute(const char *name, float value)
{
    return attribute(name, 1, float_field(2, value));
}

piece int_attribute(const char *name, int64_t value)
{
    return attribute(name, 2, int_field(3, value));
}

piece text_attribute(const char *name, const char *text)
{
    return attribute(name, 3, text_field(4, text));
}

piece tensor_attribute(const char *name, neap_arg tensor)
{
    return attribute(name, 4, message_field(5, raw_tensor("", tensor)));
}

piece ints_attribute(const char *name, const int64_t *values, size_t count)
{
    piece all = {0};
    for (size_t i = 0; i < count; i++) {
        all = JOIN(all, int_field(8, values[i]));
    }
    return attribute(name, 7, all);
}

neap_status parse_model(piece model, const char *path, neap_graph **graph, neap_error *error)
{
    void *copy = model.count > 0 ? malloc(model.count) : NULL;
    if (copy) {
        memcpy(copy, model.data, model.count);
    }
    neap_graph *parsed = NULL;
    neap_status status =
        neap_graph_parse_onnx(op_context(), copy, model.count, path, &parsed, error);
    free(copy);
    if (graph) {
        *graph = parsed;
    } else {
        neap_graph_release(parsed);
    }
    return status;
}

op_results run_model(piece model, const char *path, neap_arg inputs)
{
    neap_error error;
    neap_graph *graph = NULL;
    neap_pipeline *pipeline = NULL;
    assert_ok(parse_model(model, path, &graph, &error));
    assert_ok(neap_pipeline_create(graph, NULL, &pipeline, &error));
    op_results results = {.count = neap_graph_port_count(graph, NEAP_OUTPUTS)};
    assert_int_equal(neap_graph_port_count(graph, NEAP_INPUTS), inputs.as.list.count);
    assert_true(inputs.as.list.count <= MOST_OP_RESULTS && results.count <= MOST_OP_RESULTS);
    neap_tensor *given[MOST_OP_RESULTS] = {0};
    neap_tensor *outputs[MOST_OP_RESULTS] = {0};
    for (size_t i = 0; i < inputs.as.list.count; i++) {
        given[i] = inputs.as.list.items[i].as.tensor;
    }
    assert_ok(neap_pipeline_run(pipeline, given, outputs, &error));
    for (size_t i = 0; i < results.count; i++) {
        results.items[i] = adopt_tensor(outputs[i]);
    }
    neap_pipeline_release(pipeline);
    neap_graph_release(graph);
    return results;
}
