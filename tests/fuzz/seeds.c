/* `fuzz_seeds FOLDER` writes first inputs as FOLDER/TARGET-NAME, and FOLDER/dictionary. */
#include "fuzz/fuzz.h"
#include "support/protobuf.h"

#include <neap/media.h>
#include <stdio.h>
#include <string.h>

static const char *folder;

static const char *path_of(const char *name)
{
    static char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void write_seed(const char *name, const void *bytes, size_t count)
{
    REQUIRE_OK(neap_file_write(fuzz_context(FUZZ_CHECKED), path_of(name),
                               &(neap_bytes){bytes, count}, 1, &fuzz_error));
}

#define WRITE_TEXT(name, text) write_seed(name, text, sizeof(text) - 1)

static void write_tensors(void)
{
    static const struct {
        const char *name;
        neap_spec spec;
    } files[] = {
        {"npy-matrix.npy", {NEAP_F32, 2, {2, 3}}},    {"npy-scalar.npy", {NEAP_I64}},
        {"npy-empty.npy", {NEAP_BOOL, 3, {2, 0, 1}}}, {"media-colour.png", {NEAP_U8, 3, {2, 3, 4}}},
        {"media-grey.png", {NEAP_U16, 2, {3, 2}}},    {"media-colour.jpg", {NEAP_U8, 3, {9, 9, 3}}},
        {"media-float.wav", {NEAP_F32, 2, {5, 2}}},   {"media-short.wav", {NEAP_I16, 1, {7}}},
        {"media-short.flac", {NEAP_I16, 2, {20, 2}}}, {"media-float.ogg", {NEAP_F32, 1, {20}}},
    };
    neap_context *context = fuzz_context(FUZZ_CHECKED);
    neap_media_options options = {sizeof options, .rate = 8000};
    neap_named_tensor named[COUNT(files)];
    for (size_t i = 0; i < COUNT(files); i++) {
        named[i].name = files[i].name;
        REQUIRE_OK(neap_tensor_create(context, &files[i].spec, &named[i].tensor, &fuzz_error));
        neap_tensor_set_int(named[i].tensor, 0, 1, NULL);
        REQUIRE_OK(neap_media_write(context, path_of(files[i].name), named[i].tensor, &options,
                                    &fuzz_error));
    }
    REQUIRE_OK(neap_safetensors_write(context, path_of("safetensors-four"), named, 4, &fuzz_error));
    for (size_t i = 0; i < COUNT(files); i++) {
        neap_tensor_release(named[i].tensor);
    }
    WRITE_TEXT("npy-columns", "\x93NUMPY\2\0\x37\0\0\0"
                              "{'shape': (2L,2), 'descr':'>u2', 'fortran_order': True}abcdefgh");
    WRITE_TEXT("safetensors-brain",
               "\x66\0\0\0\0\0\0\0{\"__metadata__\":{\"a\":\"b\"},\"\\u00e9\\ud83d\\ude00\\n\":"
               "{\"dtype\":\"BF16\",\"shape\":[2],\"data_offsets\":[0,4]}}   abcd");
    WRITE_TEXT("exif-big", "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0");
    WRITE_TEXT("exif-little", "II*\0\x08\0\0\0\1\0\x12\1\4\0\1\0\0\0\3\0\0\0\0\0\0\0");
}

static void write_model(const char *name, piece model)
{
    enum { IR_VERSION = 1 };
    piece whole = JOIN(int_field(IR_VERSION, 8), model);
    write_seed(name, whole.data, whole.count);
}

static void write_models(void)
{
    enum {
        FLOATS = 4,
        INT32S = 5,
        INT64S = 7,
        RAW = 9,
        EXTERNAL = 13,
        LOCATION = 14,
        FUNCTION = 25
    };
    const float weights[] = {1, -2, 3, 0.5F};
    const piece x = graph_input("x", ONNX_FLOAT, "N 1 H 4");
    const piece w =
        INITIALIZER("w", ONNX_FLOAT, "1 1 2 2", bytes_field(RAW, weights, sizeof weights));
    write_model("onnx-layers",
                MODEL(22, x, w, NODE_WITH("Conv", "x w", "c", INTS_ATTRIBUTE("pads", 1, 1, 0, 0)),
                      NODE_WITH("MaxPool", "c", "p at", INTS_ATTRIBUTE("kernel_shape", 1, 2),
                                text_attribute("auto_pad", "SAME_UPPER")),
                      NODE_WITH("LeakyRelu", "p", "y", float_attribute("alpha", 0.5F)),
                      graph_output("y"), graph_output("at")));
    write_model(
        "onnx-shapes",
        MODEL(11, x, INITIALIZER("i", ONNX_INT64, "2", int_field(INT64S, 0), int_field(INT64S, -1)),
              INITIALIZER("h", ONNX_FLOAT16, "", int_field(INT32S, 0x3C00)),
              NODE_WITH(
                  "Constant", "", "k",
                  MESSAGE(5, text_field(1, "value"), int_field(20, 4),
                          MESSAGE(5, tensor_fields("", ONNX_FLOAT, "1"), float_field(FLOATS, 2)))),
              NODE("Shape", "x", "s"), NODE("Reshape", "x i", "r"),
              NODE_WITH("Softmax", "r", "m", int_attribute("axis", 0)), NODE("Reshape", "m s", "b"),
              NODE("Pow", "b k", "y"), graph_output("y"), graph_output("h")));
    write_model(
        "onnx-external",
        MODEL(13,
              INITIALIZER("e", ONNX_FLOAT, "2 3", int_field(LOCATION, 1),
                          MESSAGE(EXTERNAL, text_field(1, "location"), text_field(2, "w.npy")),
                          MESSAGE(EXTERNAL, text_field(1, "offset"), text_field(2, "64")),
                          MESSAGE(EXTERNAL, text_field(1, "length"), text_field(2, "24"))),
              NODE("Split", "e", "y z"), graph_output("y")));
    write_model(
        "onnx-function",
        JOIN(MODEL(18, x,
                   NODE_WITH("Own", "x", "y", text_field(7, "mod"), float_attribute("slope", 2)),
                   graph_output("y")),
             opset("mod", 1),
             MESSAGE(FUNCTION, text_field(1, "Own"), text_field(10, "mod"), text_field(4, "a"),
                     text_field(5, "b"),
                     MESSAGE(7, node_fields("Elu", "a", "b"),
                             MESSAGE(5, text_field(1, "alpha"), text_field(21, "slope"))))));
}

static void write_words(FILE *file, const char *words)
{
    for (size_t length; *words; words += length + (words[length] != '\0')) {
        length = strcspn(words, "|");
        (void)fprintf(file, "\"%.*s\"\n", (int)length, words);
    }
}

static void write_dictionary(void)
{
    FILE *file = fopen(path_of("dictionary"), "w");
    REQUIRE(file);
    write_words(
        file,
        "neap: |name: |description: |inputs: |params: |constants: |state: |graphs: |nodes: |"
        "outputs: |silence: |type: |shape: |default: |min: |max: |file: |key: |value: |literal: |"
        "next: |init: |op: |<<: |&a |*a|!!str |---|? |w.npy|w.safetensors|inner.yaml|input.yaml|"
        "null|true|.inf|.nan|0x|0o|1e-3|9223372036854775807|...|None| and | or |not |//|~=|<=|`|"
        "bool|u8|i8|u16|i16|u32|i32|i64|f16|f32|f64|slow_path");
    for (size_t i = 0; i < neap_operation_count(); i++) {
        const neap_parameter *parameter;
        (void)fprintf(file, "\"%s(\"\n", neap_operation_at(i)->name);
        for (size_t at = 0; (parameter = neap_operation_parameter(neap_operation_at(i), at));
             at++) {
            write_words(file, parameter->choices ? parameter->choices : "");
        }
    }
    REQUIRE(fclose(file) == 0);
}

int main(int count, char **arguments)
{
    if (count != 2) {
        (void)fputs("usage: fuzz_seeds FOLDER\n", stderr);
        return 2;
    }
    folder = arguments[1];
    fuzz_start(0);
    write_tensors();
    write_models();
    write_dictionary();
    fuzz_write_snapshot(path_of("snapshot-all"));
    WRITE_TEXT("expression-operators", "-x ^ 2 // (p + 0x1F) % c <= 1e-3 and not `a b` or i != W");
    WRITE_TEXT("expression-calls",
               "cast(clip(x[::-1, None, :W // 2], null, [p, 1, .inf]), u8, rounding=nearest)");
    WRITE_TEXT("expression-results", "inner(slice(edges.dx, \"..., 0\"), gain=parts.1).y");
    WRITE_TEXT(
        "yaml-sections",
        "neap: 1\nx-base: &base {type: [u8, f32], shape: [N, null, 3]}\n"
        "inputs:\n  a: {<<: *base}\n  'b c': i32\n"
        "params:\n  p: {default: [1, 2], type: i16, min: 0, max: 9, description: \"a\\tb\"}\n"
        "constants:\n  c: [[1], [2.5]]\n  d: {value: 3, type: f16, shape: [5, 4]}\n"
        "  e: {file: w.npy}\n  f: {file: w.safetensors, key: b}\n"
        "state:\n  s: {shape: [N], init: 1, next: s + 1}\n"
        "graphs:\n  g: inner.yaml\n  h: {inputs: {x: f32}, outputs: {y: -x}}\n"
        "nodes:\n  n: {op: concat, inputs: [e, f], axis: 0}\n  m: >\n    g(h(n), gain=2)\n"
        "outputs: {y: m, z: d}\nsilence: [slow_path, {narrow_type: [n]}]\n");
    return 0;
}
