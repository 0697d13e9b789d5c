/* Writes small ONNX models.
 *
 *     MODEL(13, graph_input("x", ONNX_FLOAT, "N 3"), NODE("Relu", "x", "y"), graph_output("y"))
 *
 * Every piece is a run of whole protobuf fields, which lives until the program ends. Names and
 * sizes are separated by spaces, and "-" is an empty name. */
#ifndef TESTS_SUPPORT_PROTOBUF_H
#define TESTS_SUPPORT_PROTOBUF_H

#include "support/ops.h"

typedef struct piece {
    const unsigned char *data;
    size_t count;
} piece;

enum {
    ONNX_FLOAT = 1,
    ONNX_UINT8 = 2,
    ONNX_INT8 = 3,
    ONNX_INT32 = 6,
    ONNX_INT64 = 7,
    ONNX_STRING = 8,
    ONNX_BOOL = 9,
    ONNX_FLOAT16 = 10,
    ONNX_DOUBLE = 11,
    ONNX_UINT32 = 12,
    ONNX_BFLOAT16 = 16
};

#define JOIN(...) join_pieces(ITEMS(piece, __VA_ARGS__))
#define MESSAGE(number, ...) message_field(number, JOIN(__VA_ARGS__))
#define MODEL(version, ...) JOIN(MESSAGE(7, __VA_ARGS__), opset("", version))

/* The fields of a graph. More fields of the node or tensor, such as attributes, follow. */
#define NODE(op_type, inputs, outputs) MESSAGE(1, node_fields(op_type, inputs, outputs))
#define NODE_WITH(op_type, inputs, outputs, ...) \
    MESSAGE(1, node_fields(op_type, inputs, outputs), __VA_ARGS__)
#define INITIALIZER(name, type, sizes, ...) \
    MESSAGE(5, tensor_fields(name, type, sizes), __VA_ARGS__)
#define INTS_ATTRIBUTE(name, ...) ints_attribute(name, ITEMS(int64_t, __VA_ARGS__))

piece join_pieces(const piece *pieces, size_t count);
piece int_field(int number, int64_t value);
piece float_field(int number, float value);
piece bytes_field(int number, const void *data, size_t count);
piece text_field(int number, const char *text);
piece message_field(int number, piece contents);

/* One field for each name. */
piece name_fields(int number, const char *names);

piece opset(const char *domain, int version);
piece node_fields(const char *op_type, const char *inputs, const char *outputs);
piece tensor_fields(const char *name, int type, const char *sizes);

/* `sizes` may be NULL, for no shape. */
piece graph_input(const char *name, int type, const char *sizes);
piece graph_output(const char *name);

/* With raw data. */
piece initializer(const char *name, neap_arg tensor);

piece int_attribute(const char *name, int64_t value);
piece float_attribute(const char *name, float value);
piece text_attribute(const char *name, const char *text);
piece ints_attribute(const char *name, const int64_t *values, size_t count);
piece tensor_attribute(const char *name, neap_arg tensor);

/* Parses a copy that ends with its last byte, so that a sanitizer sees any read beyond. */
neap_status parse_model(piece model, const char *path, neap_graph **graph, neap_error *error);

/* `inputs` is a list of tensors. */
op_results run_model(piece model, const char *path, neap_arg inputs);

/* A model with one output. It is parsed as "model.onnx". */
#define assert_model(model, inputs, tolerance, expected) \
    assert_tensor(run_model(model, "model.onnx", inputs).items[0], tolerance, expected)
#define assert_model_fails(model, code, words) \
    assert_fails(parse_model(model, "model.onnx", NULL, &error), code, words)

#endif
