/* The sections of a YAML graph, and the ways in which people save one. */
#include "support/yaml_graphs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char scaling[] = "inputs:\n  é: {type: f32, shape: [N]}\nparams:\n  rate: 1e-3\n"
                              "nodes:\n  y: é * rate\noutputs: [y]\n";

static void assert_scales(neap_graph *graph)
{
    assert_tensor(result_of(graph, TENSOR("f32[1]", 1)), 0, TENSOR("f32[1]", 0.001));
}

static void ports_keep_what_is_declared(void **state)
{
    (void)state;
    neap_graph *graph = yaml_graph("neap: 1\nname: Demo\ndescription: |\n  Two\n  lines\n"
                                   "inputs:\n"
                                   "  image: {type: [u8, UINT16], shape: [H, null, '3', -1]}\n"
                                   "  anything:\n"
                                   "  typed: f64\n"
                                   "params:\n"
                                   "  gain: {default: '2', min: -1/2, max: 8, description: Loud}\n"
                                   "  on: {default: yes, type: bool}\n"
                                   "  tint: {default: 7, type: u8, shape: [2]}\n"
                                   "outputs: {first: image, second: H}\n");
    assert_string_equal(neap_graph_name(graph), "Demo");
    assert_string_equal(neap_graph_description(graph), "Two\nlines\n");
    const neap_port *image = neap_graph_port(graph, NEAP_INPUTS, 0);
    assert_int_equal(image->pattern.types, NEAP_TYPE_BIT(NEAP_U8) | NEAP_TYPE_BIT(NEAP_U16));
    assert_string_equal(image->pattern.shape[0].name, "H");
    assert_true(image->pattern.shape[1].size == NEAP_ANY_SIZE && !image->pattern.shape[1].name);
    assert_true(image->pattern.shape[2].size == 3 && image->pattern.shape[3].size == NEAP_ANY_SIZE);
    assert_true(image->site.line == 7 && image->site.column == 3);
    const neap_port *anything = neap_graph_port(graph, NEAP_INPUTS, 1);
    assert_true(anything->pattern.types == 0 && anything->pattern.rank == NEAP_ANY_RANK);
    assert_int_equal(neap_graph_port(graph, NEAP_INPUTS, 2)->pattern.types,
                     NEAP_TYPE_BIT(NEAP_F64));

    const neap_port *gain = neap_graph_port(graph, NEAP_PARAMS, 0);
    assert_tensor_is(gain->initial, (neap_spec){NEAP_F32}, &(float){2});
    assert_true(gain->min == -0.5 && gain->max == 8);
    assert_string_equal(gain->description, "Loud");
    assert_tensor_is(neap_graph_port(graph, NEAP_PARAMS, 1)->initial, (neap_spec){NEAP_BOOL}, "\1");
    assert_tensor_is(neap_graph_port(graph, NEAP_PARAMS, 2)->initial, (neap_spec){NEAP_U8, 1, {2}},
                     "\7\7");
    assert_string_equal(neap_graph_port(graph, NEAP_OUTPUTS, 1)->name, "second");
    neap_graph_release(graph);
}

static void a_node_can_be_a_mapping(void **state)
{
    (void)state;
    neap_graph *graph = yaml_graph("inputs: {my-x: {type: f32, shape: [2]}}\n"
                                   "nodes:\n"
                                   "  last: {op: slice, inputs: both, starts: '1:'}\n"
                                   "  both: {op: concat, inputs: [bytes, top], axis: 1 - 1}\n"
                                   "  top:\n    op: reduce_max\n    inputs: {x: bytes}\n"
                                   "    keepdims: on\n"
                                   "  bytes: {OP: Cast, Inputs: [my-x], TYPE: U8, rounding: up}\n"
                                   "outputs: last\n");
    assert_tensor(result_of(graph, TENSOR("f32[2]", 4.5, 1.5)), 0, TENSOR("u8[2]", 2, 5));
}

static void constants_come_from_lists_and_files(void **state)
{
    neap_error error;
    neap_arg weights = TENSOR("i16[2]", -3, 4);
    neap_named_tensor named[] = {{"a.b", weights.as.tensor}, {"d", COUNTING("f16[2]").as.tensor}};
    assert_int_equal(mkdir("some folder", 0777), 0);
    assert_ok(neap_npy_write(*state, "some folder/é.NPY", weights.as.tensor, &error));
    assert_ok(neap_safetensors_write(*state, "some folder/w.safetensors", named, 2, &error));
    neap_graph *graph = loaded_graph(
        save_text("some folder/g.yaml", "constants:\n"
                                        "  a: [[1, 2], [3, .inf]]\n"
                                        "  b: {value: [1, 2, 3, 4], type: i8, shape: [2, 2]}\n"
                                        "  c: {file: w.safetensors, key: a.b}\n"
                                        "  d: {file: w.safetensors}\n"
                                        "  e: {file: é.NPY, type: i16}\n"
                                        "  f: {value: [], type: u8, shape: [3, 0]}\n"
                                        "outputs: [a, b, c, d, e, f]\n"));
    op_results results = RUN(graph, LEFT_OUT);
    assert_tensor(results.items[0], 0, TENSOR("f32[2, 2]", 1, 2, 3, INFINITY));
    assert_tensor(results.items[1], 0, TENSOR("i8[2, 2]", 1, 2, 3, 4));
    assert_tensor(results.items[2], 0, weights);
    assert_tensor(results.items[3], 0, COUNTING("f16[2]"));
    assert_tensor(results.items[4], 0, weights);
    assert_tensor(results.items[5], 0, COUNTING("u8[3, 0]"));
    assert_string_equal(neap_graph_file(graph, 0), "some folder/g.yaml");
    assert_string_equal(neap_graph_file(graph, 1), "some folder/w.safetensors");
    assert_string_equal(neap_graph_file(graph, 2), "some folder/é.NPY");
    assert_null(neap_graph_file(graph, 3));
    neap_graph_release(graph);
    assert_refused("constants: {c: {file: some folder/w.safetensors, key: a.c}}\noutputs: [c]",
                   NEAP_ERROR_NAME, 1, 55, "did you mean 'a.b'");
    assert_refused("constants: {c: {file: some folder/é.NPY, type: f32}}\noutputs: [c]",
                   NEAP_ERROR_TYPE, 1, 23, "i16[2]");
    assert_refused("constants: {c: {file: absent.npy}}\noutputs: [c]", NEAP_ERROR_FILE, 1, 23,
                   "absent.npy");
}

static void other_spellings_load_alike(void **state)
{
    (void)state;
    static const char *const texts[] = {
        scaling,
        "inputs:\n\u00A0\u00A0x:\u00A0f32\nnodes:\n  y: x\u00A0*\u00A01e-3\noutputs: [y]\n",
        "\xEF\xBB\xBF%YAML 1.2\r\n---\r\n# note\r\nINPUTS:\r\n  x: F32 # too\r\nNodes:\r\n"
        "  y: x *\r\n    0.001\r\nOutputs:\r\n- y\r\n...\r\n",
        "{\n\t\"inputs\":{\"\\ud83d\\ude00\":{\"type\":\"f32\",\"shape\":[1]}},\n"
        "\t\"nodes\":{\"y\":{\"op\":\"mul\",\"inputs\":[\"😀\",1e-3]}},\"outputs\":[\"y\"]}",
        "x-base: &base {op: add, Inputs: [x, 5]}\nx-rate: &rate !!float 0.001\ninputs: {x: f32}\n"
        "nodes:\n  y:\n    <<: [{op: mul}, *base]\n    inputs: [x, *rate]\noutputs: [y]\n---\n",
        "inputs: {x: f32}\rnodes:\r  y: >\r    x\r    / 1000\routputs:\r  - z: y\r",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_scales(yaml_graph(texts[i]));
    }
}

static void wide_encodings_load_alike(void **state)
{
    (void)state;
    for (int form = 0; form < 8; form++) {
        size_t width = form & 1 ? 4 : 2;
        unsigned char bytes[4 * sizeof scaling] = {0};
        size_t count = 0;
        for (int i = form & 2 ? -1 : 0; i < (int)strlen(scaling); i++, count += width) {
            unsigned code = i < 0                  ? 0xFEFF
                            : scaling[i] == "é"[0] ? (i++, 0xE9)
                                                   : (unsigned)scaling[i];
            bytes[count + (form & 4 ? width - 1 : 0)] = (unsigned char)code;
            bytes[count + (form & 4 ? width - 2 : 1)] = (unsigned char)(code >> 8);
        }
        neap_graph *graph = loaded_graph(scratch_save("wide", bytes, count));
        assert_string_equal(neap_graph_port(graph, NEAP_INPUTS, 0)->name, "é");
        assert_scales(graph);
    }
}

static void the_contents_tell_the_format(void **state)
{
    /* ir_version 8, opset 13, and a graph whose output is its input "x", of one float. */
    static const char model[] = "\x08\x08\x42\x02\x10\x0d\x3a\x22"
                                "\x5a\x0f\x0a\x01x\x12\x0a\x0a\x08\x08\x01\x12\x04\x0a\x02\x08\x01"
                                "\x62\x0f\x0a\x01x\x12\x0a\x0a\x08\x08\x01\x12\x04\x0a\x02\x08\x01";
    neap_arg x = TENSOR("f32[1]", 4);
    assert_scales(loaded_graph(save_text("g.YML", scaling)));
    assert_scales(loaded_graph(save_text("g.txt", scaling)));
    assert_tensor(result_of(loaded_graph(save_text("m.ONNX", model)), x), 0, x);
    assert_tensor(result_of(loaded_graph(save_text("m.bin", model)), x), 0, x);
    assert_tensor(
        result_of(yaml_graph("graphs: {m: m.bin}\ninputs: {x: f32}\noutputs: {y: m(x).x * 2}"), x),
        0, TENSOR("f32[1]", 8));
    neap_error error;
    neap_graph *graph = NULL;
    assert_tensor(result_of(loaded_graph(save_text("m.yaml", model)), x), 0, x);
    assert_scales(loaded_graph(save_text("g.onnx", scaling)));
    assert_fails(neap_graph_load(*state, save_text("m.onnx", "Not Found"), &graph, &error),
                 NEAP_ERROR_FORMAT, "not an ONNX model");
    assert_fails(neap_graph_load(*state, "absent.yaml", &graph, &error), NEAP_ERROR_FILE,
                 "absent.yaml");
}

static void a_long_chain_loads_in_either_order(void **state)
{
    (void)state;
    enum { LENGTH = 50000 };
    for (int backwards = 0; backwards < 2; backwards++) {
        long_text text = {0};
        append(&text, "inputs: {n0: {type: u16, shape: [1]}}\noutputs: [n%d]\nnodes:\n", LENGTH);
        for (int i = 1; i <= LENGTH; i++) {
            int n = backwards ? LENGTH + 1 - i : i;
            append(&text, "  n%d: n%d + 1\n", n, n - 1);
        }
        neap_graph *graph = yaml_graph(text.chars);
        assert_int_equal(neap_graph_port(graph, NEAP_OUTPUTS, 0)->pattern.types,
                         NEAP_TYPE_BIT(NEAP_U16));
        neap_graph_release(graph);
        free(text.chars);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ports_keep_what_is_declared),
        cmocka_unit_test(a_node_can_be_a_mapping),
        cmocka_unit_test(constants_come_from_lists_and_files),
        cmocka_unit_test(other_spellings_load_alike),
        cmocka_unit_test(wide_encodings_load_alike),
        cmocka_unit_test(the_contents_tell_the_format),
        cmocka_unit_test(a_long_chain_loads_in_either_order),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
