/* Scenarios that build and load graphs. */
#include "scenarios.h"

#include "support/layers.h"
#include "support/protobuf.h"
#include <neap/label.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FILE = 4096 };

static const neap_value *add(neap_graph *graph, const char *operation, const neap_arg *args,
                             size_t count)
{
    neap_error error;
    neap_values results;
    TRY(neap_graph_add(graph, operation, args, count, &(neap_site){"t.c", 1}, &results, &error));
    return results.items[0];
}
#define ADD(operation, ...) add(g, operation, ITEMS(neap_arg, __VA_ARGS__))
#define V(value) neap_arg_value(value)

static void note_ports(const neap_graph *graph)
{
    for (neap_port_kind kind = NEAP_INPUTS; kind <= NEAP_STATES; kind++) {
        for (size_t i = 0; i < neap_graph_port_count(graph, kind); i++) {
            note_text(neap_graph_port(graph, kind, i)->name);
        }
    }
}

/* A failed call must leave no trace, not even in the names of calls or in the random streams. */
void building(void)
{
    neap_error error;
    neap_context *context = open_context((neap_context_options){.arena = NEAP_OFF});
    neap_graph *g = NULL;
    neap_graph *inner =
        parse_graph(context, "inputs: {v: f32}\nparams: {k: 2}\nsilence: slow_path\n"
                             "state: {n: {init: 1, next: n + k}}\n"
                             "outputs: {w: 'v * n + random_normal([3])'}");
    neap_tensor *row = sample(context, SPEC(NEAP_F32, 3));
    const neap_pattern pattern = {NEAP_TYPE_BIT(NEAP_F32), 2, {{.name = "N"}, {3}}};
    const neap_value *x, *gain, *last, *total, *table, *rows;
    neap_values called;
    TRY(neap_graph_create(context, &g, &error));
    TRY(neap_graph_input(g, "x", &pattern, NULL, &x, &error));
    TRY(neap_graph_param(g, "gain", row, NULL, NULL, &gain, &error));
    TRY(neap_graph_state(g, "total", row, NULL, &total, &error));
    TRY(neap_graph_shaped_state(g, "last", row, 2, pattern.shape, NULL, &last, &error));
    const neap_arg contents = neap_arg_tensor(row);
    TRY(neap_graph_constant(g, &contents, NULL, &table, &error));
    TRY(neap_graph_dimension(g, "N", NULL, &rows, &error));
    const neap_value *y = ADD("lerp", V(ADD("mul", V(x), V(gain))), V(last), V(table));
    y = ADD("add", V(ADD("div", V(y), V(rows))), V(ADD("random_uniform", INTS(3))));
    TRY(neap_graph_call(g, inner, ITEMS(neap_arg, V(y), NAMED("k", INT(3))), NULL, &called,
                        &error));
    TRY(neap_graph_update(g, last, called.items[0], NULL, &error));
    const neap_value *sum = ADD("add", V(total), V(ADD("sum", V(y), INT(0))));
    TRY(neap_graph_update(g, total, sum, NULL, &error));
    TRY(neap_graph_label(g, "sum", sum, &error));
    TRY(neap_graph_silence_value(g, "wide_type", y, NULL, &error));
    TRY(neap_graph_output(g, "y", called.items[0], NULL, &error));
    TRY(neap_graph_silence(g, "narrow_type", "y", NULL, &error));
    note_ports(g);
    neap_pipeline *p = compile_graph(g, (neap_compile_options){.taps = (const char *[]){"sum"},
                                                               .tap_count = 1,
                                                               .check_finite = true});
    run_and_note(p, SPEC(NEAP_F32, 5, 3));
    run_and_note(p, SPEC(NEAP_F32, 5, 3));
    neap_pipeline_release(p);
    neap_graph_release(inner);
    neap_tensor_release(row);
    neap_context_release(context);
}

static const char outer[] =
    "%YAML 1.2\n---\nname: outer\nx-image: &image {type: [u8, u16], shape: [H, W, 3]}\n"
    "inputs: {photo: {<<: *image}}\nparams: {amount: {default: 1.5, min: 0}, sigma: 1}\n"
    "constants:\n  kernel: {file: kernel.npy}\n  mix: {file: mix.safetensors, key: m}\n"
    "graphs:\n  sharpen: sharpen.yaml\n  half: {inputs: {v: f32}, outputs: {w: v / 2}}\n"
    "nodes:\n  x: to_float(photo)\n  crisp: sharpen(x, amount=amount, sigma=sigma)\n"
    "  soft: {op: filter2d, inputs: [crisp, kernel], border: !!str \"edge\"}\n"
    "  y: >-\n    from_float(half(matmul(soft, mix))[::-1, :, 0:2], u8)\n"
    "silence: [{narrow_type: [y]}]\noutputs: [y]\n";

static void load_yaml(const neap_reader *reader)
{
    neap_error error;
    neap_context *context = open_context((neap_context_options){.reader = reader});
    neap_tensor *square = sample(context, SPEC(NEAP_F32, 3, 3));
    assert_ok(neap_npy_write(context, "kernel.npy", square, &error));
    assert_ok(neap_safetensors_write(context, "mix.safetensors", &(neap_named_tensor){"m", square},
                                     1, &error));
    save_text("sharpen.yaml", "inputs: {x: f32}\nparams: {amount: 1, sigma: 2}\n"
                              "outputs: {y: 'x + (x - gaussian_blur(x, sigma)) * amount'}\n");
    neap_graph *graph = NULL;
    const char *path = save_text("outer.yaml", outer);
    TRY(neap_graph_load(context, path, &graph, &error));
    for (size_t i = 0; neap_graph_file(graph, i); i++) {
        note_text(neap_graph_file(graph, i));
    }
    compile_and_note(graph, SPEC(NEAP_U8, 9, 11, 3));
    neap_tensor_release(square);
    neap_context_release(context);
}

/* Succeeds if the text is refused for its own mistakes. */
static neap_status find_mistakes(neap_context *context, const char *text, neap_error *error)
{
    neap_graph *graph = NULL;
    neap_status status = neap_graph_parse_yaml(context, text, strlen(text), NULL, &graph, error);
    assert_null(graph);
    return status == NEAP_ERROR_MEMORY ? status : NEAP_OK;
}

void yaml_mistakes(void)
{
    neap_error error;
    neap_context *context = open_context((neap_context_options){0});
    TRY(find_mistakes(
        context,
        "inputs: {x: {type: f32, shape: [2]}}\nnodes:\n  a: csat(x)\n  b: x + [1, 2, 3]\n"
        "  c: d\n  d: c\n  e: x +\noutputs: [a, z]\n",
        &error));
    note_text(error.message);
    TRY(find_mistakes(context, "nodes: {a: [1,\n  b: 'c}\n", &error));
    note_text(error.message);
    neap_context_release(context);
}

static piece small_network(void)
{
    static const float bias[4] = {1, 2, 3, 4};
    scratch_save("bias", bias, sizeof bias);
    piece location = MESSAGE(13, text_field(1, "location"), text_field(2, "bias"));
    piece function =
        MESSAGE(25, text_field(1, "Twice"), text_field(10, "local"), name_fields(4, "a"),
                name_fields(5, "b"), MESSAGE(7, node_fields("Add", "a a", "b")));
    piece model = MODEL(
        13, graph_input("x", ONNX_FLOAT, "N 3 6 6"),
        initializer("w", RANDOM("f32[4, 3, 3, 3]", -1, 1)),
        initializer("s", RANDOM("f32[4]", 1, 2)), initializer("m", RANDOM("f32[16, 4]", -1, 1)),
        INITIALIZER("b", ONNX_FLOAT, "4", location, int_field(14, 1)), NODE("Conv", "x w b", "c"),
        NODE("BatchNormalization", "c s b b s", "n"),
        NODE_WITH("Twice", "n", "t", text_field(7, "local")),
        NODE_WITH("MaxPool", "t", "p", INTS_ATTRIBUTE("kernel_shape", 3, 3)),
        NODE("Flatten", "p", "f"), NODE("Gemm", "f m b", "g"), NODE("Shape", "g", "shape"),
        NODE("Reshape", "g shape", "r"), NODE("Softmax", "r", "y"), graph_output("y"));
    return JOIN(model, function);
}

static void load_onnx(const neap_reader *reader)
{
    static piece model;
    model = model.data ? model : small_network();
    scratch_save("model.onnx", model.data, model.count);
    neap_error error;
    neap_context *context = open_context((neap_context_options){.reader = reader});
    neap_graph *graph = NULL;
    TRY(neap_graph_load(context, "model.onnx", &graph, &error));
    compile_and_note(graph, SPEC(NEAP_F32, 2, 3, 6, 6));
    neap_context_release(context);
}

void yaml_files(void)
{
    load_yaml(NULL);
}

void onnx_model(void)
{
    load_onnx(NULL);
}

static neap_status lend(void *user, const char *path, const void **contents, size_t *bytes,
                        neap_error *error)
{
    (void)user, (void)error;
    void *memory = malloc(LONGEST_FILE);
    *contents = memory;
    *bytes = scratch_load(path, memory, LONGEST_FILE);
    count_resource(1);
    return NEAP_OK;
}

static void take_back(void *user, const void *contents, size_t bytes)
{
    (void)user, (void)bytes;
    free((void *)contents);
    count_resource(-1);
}

void hosted_files(void)
{
    const neap_reader reader = {sizeof reader, NULL, lend, take_back};
    load_yaml(&reader);
    load_onnx(&reader);
}

#define LAYER(expression)                                     \
    "inputs: {x: {type: f32, shape: [8, 8]}}\nconstants:\n"   \
    "  w: {value: 0.25, type: f32, shape: [16, 16, 3, 3]}\n"  \
    "  gates: {value: 0.125, type: f32, shape: [1, 32, 8]}\n" \
    "  bytes: {value: 3, type: i8, shape: [8, 8]}\noutputs: {y: '" expression "'}\n"

/* One for each kind of step that the other scenarios lack. The weights go through the cache, and
 * the second pipeline finds them there. */
void layers(void)
{
    static const char *const texts[] = {
        LAYER("relu(conv(expand(x, [1, 16, 8, 8]), w * 2, pads=[1, 1, 1, 1]))"),
        LAYER("lstm(reshape(x, [8, 1, 8]), gates, gates).y"),
        LAYER("matmul_integer(from_float(x, u8), bytes, 7)"),
        LAYER("scatter_elements(cum_sum(x), top_k(x, 8).indices, transpose(x), 1)"),
        LAYER("magnitude(rfft(resize_image(x, [12, 5])))"),
    };
    neap_context *context = open_context((neap_context_options){0});
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        neap_graph *graph = parse_graph(context, texts[i]);
        compile_and_note(neap_graph_retain(graph), SPEC(NEAP_F32, 8, 8));
        compile_and_note(graph, SPEC(NEAP_F32, 8, 8));
    }
    neap_context_release(context);
}
