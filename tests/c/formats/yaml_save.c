#define _POSIX_C_SOURCE 200809L
#include "support/yaml_graphs.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static neap_error error;

static neap_graph *new_graph(void)
{
    neap_graph *graph = NULL;
    assert_ok(neap_graph_create(op_context(), &graph, &error));
    return graph;
}

static neap_graph *saved_and_loaded(const neap_graph *graph)
{
    assert_ok(neap_graph_save(graph, "saved.yaml", &error));
    return loaded_graph("saved.yaml");
}

static void assert_same_ports(const neap_graph *graph, const neap_graph *loaded)
{
    for (neap_port_kind kind = NEAP_INPUTS; kind <= NEAP_OUTPUTS; kind++) {
        assert_int_equal(neap_graph_port_count(loaded, kind), neap_graph_port_count(graph, kind));
        for (size_t i = 0; i < neap_graph_port_count(graph, kind); i++) {
            const neap_port *a = neap_graph_port(graph, kind, i);
            const neap_port *b = neap_graph_port(loaded, kind, i);
            char texts[2][4096];
            assert_string_equal(a->name, b->name);
            assert_string_equal(neap_pattern_format(&a->pattern, texts[0], sizeof texts[0]),
                                neap_pattern_format(&b->pattern, texts[1], sizeof texts[1]));
            assert_string_equal(a->description, b->description);
            assert_true(a->min == b->min && a->max == b->max);
        }
    }
}

/* Also releases the graph. */
static void assert_round_trip(neap_graph *graph, neap_arg input)
{
    neap_graph *loaded = saved_and_loaded(graph);
    assert_same_ports(graph, loaded);
    op_results before = RUN(graph, input);
    op_results after = RUN(loaded, input);
    for (size_t i = 0; i < before.count; i++) {
        assert_tensor(after.items[i], 0, before.items[i]);
    }
    neap_graph_release(loaded);
    neap_graph_release(graph);
}

static const neap_value *add(neap_graph *graph, const char *name, op_call call)
{
    neap_values results;
    assert_ok(neap_graph_add(graph, call.name, call.args, call.count, &(neap_site){.node = name},
                             &results, &error));
    return results.items[results.count - 1];
}

static void a_saved_graph_reads_as_it_was_written(void **state)
{
    (void)state;
    static const char text[] =
        "neap: 1\n"
        "name: sharpen\n"
        "inputs:\n"
        "  image: {type: [u8, u16], shape: [H, -1, 3]}\n"
        "params:\n"
        "  amount: {default: 0.1, type: f32, min: 0.0, description: 'How much, roughly'}\n"
        "constants:\n"
        "  half: 0.5\n"
        "nodes:\n"
        "  x: cast(image, f32) * [1, 2, 3]\n"
        "  best: top_k(x, 2)\n"
        "  y: (-2) ^ (x - (x - half)) / -(x + amount)\n"
        "  z: cast(slice(y, \"?:, 0\", bounds=[H]), u8, rounding=nearest)\n"
        "outputs:\n"
        "  z: z\n"
        "  where: best.indices\n";
    neap_graph *graph = yaml_graph(text);
    assert_ok(neap_graph_save(graph, "saved.yaml", &error));
    neap_graph_release(graph);
    char saved[2 * sizeof text] = {0};
    scratch_load("saved.yaml", saved, sizeof saved);
    assert_string_equal(saved, text);
}

static void every_type_keeps_its_bits(void **state)
{
    for (neap_type type = NEAP_U8; type <= NEAP_F64; type++) {
        const neap_spec specs[] = {
            {type}, {type, 2, {4, 4}}, {type, 1, {500}}, {type, 3, {1 << 30, 0, 2}}};
        neap_graph *graph = new_graph();
        for (size_t i = 0; i < 4; i++) {
            neap_tensor *noise = scratch_noise(*state, specs[i], type * 4 + i);
            const neap_value *value = NULL;
            char name[] = {(char)('a' + i), 0, 0};
            assert_ok(neap_graph_param(graph, name, noise, NULL, NULL, &value, &error));
            assert_ok(neap_graph_output(graph, name, value, NULL, &error));
            neap_arg contents = neap_arg_tensor(noise);
            name[1] = 'c';
            assert_ok(neap_graph_constant(graph, &contents, NULL, &value, &error));
            assert_ok(neap_graph_output(graph, name, value, NULL, &error));
            neap_tensor_release(noise);
        }
        assert_round_trip(graph, LEFT_OUT);
    }
    assert_round_trip(
        yaml_graph(
            "constants:\n"
            "  a: {value: [.nan, -.inf, -0.0, 1e-45, 7.0385313e-26, 7.0385307e-26], type: f32}\n"
            "  b: {value: [5e-324, 1.7976931348623157e308, 0.1], type: f64}\n"
            "  c: [-9223372036854775808, 9223372036854775807]\n"
            "  d: {value: [yes, no], type: bool}\n  e: [true]\n  f: [[], []]\n"
            "outputs: [a, b, c, d, e, f]\n"),
        LEFT_OUT);
}

static void literals_stay_literals(void **state)
{
    (void)state;
    long_text text = {0};
    append(&text, "inputs: {x: f64}\nconstants:\n  tenth: 0.1\n  two: 2.0\n  many: [0.3");
    for (int i = 1; i < 100; i++) {
        append(&text, ", %d.3", i);
    }
    append(&text, "]\noutputs:\n  a: x * tenth\n  b: x * many\n  c: x * div(1, 3)\n"
                  "  d: x * mul(tenth, 3)\n  e: cast(x, u8) * two\n  f: x * neg(tenth)\n");
    assert_round_trip(yaml_graph(text.chars), TENSOR("f64[]", 7));
    free(text.chars);
}

static void empty_literals_keep_their_axes(void **state)
{
    (void)state;
    assert_round_trip(
        yaml_graph(
            "inputs: {x: f32}\noutputs: {a: a, b: shape_of(b), c: '[[], []] + x', d: x + d}\n"
            "constants:\n  a: {value: [], shape: [0, 5], type: i64, literal: true}\n"
            "  b: {value: [], shape: [1099511627776, 0], type: f64, literal: true}\n"
            "  d: []\n"),
        TENSOR("f32[]", 7));
}

static void any_name_comes_back(void **state)
{
    (void)state;
    char long_name[1500] = {0};
    memset(long_name, 'w', sizeof long_name - 1);
    const char *const names[] = {"a b", "a: b #c", "`",    "'\"\\",        "1",         "-1",
                                 "?",   "null",    "~",    "<<",           "*",         "true",
                                 "not", "inf",     "x-y",  "[{,",          " ",         "a\nb\t",
                                 "é",   "\xE9",    "\x01", "a(b,",         "yes",       "u8",
                                 "add", "n.1",     "n",    "\xE2\x80\xA8", "\xFF\xFEz", long_name};
    enum { COUNT = sizeof names / sizeof *names };
    for (size_t i = 0; i < COUNT; i++) {
        const char *name = names[i];
        neap_graph *graph = new_graph();
        neap_pattern pattern = {NEAP_TYPE_BIT(NEAP_F32), 1, {{.name = names[(i + 1) % COUNT]}}};
        neap_param_options options = {sizeof options, .max = &(double){0.1}, .description = name};
        const neap_value *values[4];
        assert_ok(neap_graph_input(graph, name, &pattern, NULL, &values[0], &error));
        assert_ok(neap_graph_param(graph, names[(i + 2) % COUNT], TENSOR("bool[]", 0).as.tensor,
                                   &options, NULL, &values[1], &error));
        neap_arg x = neap_arg_value(values[0]);
        neap_arg off = neap_arg_value(values[1]);
        neap_arg flag = neap_arg_value(add(graph, name, OP("logical_not", off)));
        flag = neap_arg_value(add(graph, name, OP("logical_and", flag, BOOL(true))));
        x = neap_arg_value(add(graph, "", OP("where", flag, x, FLOAT(INFINITY))));
        x = neap_arg_value(add(graph, NULL, OP("reshape", x, TEXT(pattern.shape[0].name))));
        values[2] = add(graph, "n", OP("split", x, INTS(1, 2)));
        values[3] = add(graph, "n", OP("sum", x, NAMED("keepdims", off)));
        for (size_t k = 0; k < 5; k++) {
            assert_ok(
                neap_graph_output(graph, names[(i + k) % COUNT], values[k % 4], NULL, &error));
        }
        assert_round_trip(graph, TENSOR("f32[3]", 1, 2, 4));
    }
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static neap_graph *graph_of(neap_arg tensor, const char *output)
{
    neap_graph *graph = new_graph();
    const neap_value *value = NULL;
    assert_ok(neap_graph_constant(graph, &tensor, NULL, &value, &error));
    assert_ok(neap_graph_output(graph, output, value, NULL, &error));
    return graph;
}

static void a_failed_save_keeps_the_old_files(void **state)
{
    (void)state;
    char long_name[3000] = {0};
    memset(long_name, 'w', sizeof long_name - 1);
    neap_arg old = COUNTING("f32[100]");
    neap_graph *graphs[] = {graph_of(old, "y"), graph_of(COUNTING("f32[1000]"), "y"),
                            graph_of(COUNTING("u8[100]"), long_name), graph_of(old, long_name)};
    assert_ok(neap_graph_save(graphs[0], "model.yaml", &error));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    for (int i = 1; i < 4; i++) {
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, usual.rlim_max}), 0);
        neap_status status = neap_graph_save(graphs[i], "model.yaml", &error);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        assert_fails(status, NEAP_ERROR_FILE, "model.yaml");
        assert_tensor(result_of(loaded_graph("model.yaml"), LEFT_OUT), 0, old);
        assert_int_equal(count_files("model*"), 2);
    }
    assert_ok(neap_graph_save(graphs[1], "model.yaml", &error));
    assert_tensor(result_of(loaded_graph("model.yaml"), LEFT_OUT), 0, COUNTING("f32[1000]"));
    assert_int_equal(count_files("model*.safetensors"), 1);
    assert_fails(neap_graph_save(graphs[0], "model.onnx", &error), NEAP_ERROR_UNSUPPORTED, "YAML");
    for (int i = 0; i < 4; i++) {
        neap_graph_release(graphs[i]);
    }
}

typedef struct budget {
    long left;
    long live;
} budget;

static void *allocate_within(void *user, size_t bytes, size_t alignment)
{
    budget *b = user;
    void *memory = NULL;
    if (b->left-- == 0 || posix_memalign(&memory, alignment, bytes) != 0) {
        return NULL;
    }
    b->live++;
    return memory;
}

static void release_within(void *user, void *memory, size_t bytes, size_t alignment)
{
    (void)bytes;
    (void)alignment;
    ((budget *)user)->live--;
    free(memory);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    neap_graph *inner = graph_of(COUNTING("f32[100]"), "y");
    assert_ok(neap_graph_save(inner, "inner.yaml", &error));
    neap_graph_release(inner);
    save_text("outer.yaml", "graphs: {f: inner.yaml}\ninputs: {x: {shape: [N]}}\n"
                            "params: {p: [1, 2]}\noutputs:\n  y: f()[:N] + x * p[0]\n");
    budget b = {-1, 0};
    neap_allocator allocator = {sizeof allocator, &b, allocate_within, release_within};
    neap_context_options options = {sizeof options, .threads = 1, .allocator = &allocator};
    neap_context *context = NULL;
    assert_ok(neap_context_create(&options, &context, &error));
    long idle = b.live;
    neap_status status = NEAP_ERROR_MEMORY;
    for (long allowed = 0; status == NEAP_ERROR_MEMORY; allowed++) {
        b.left = allowed;
        neap_graph *graph = NULL;
        status = neap_graph_load(context, "outer.yaml", &graph, &error);
        status = status == NEAP_OK ? neap_graph_save(graph, "again.yaml", &error) : status;
        neap_graph_release(graph);
        assert_int_equal(b.live, idle);
    }
    assert_ok(status);
    assert_true(b.left >= 0);
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_graph_reads_as_it_was_written),
        cmocka_unit_test(every_type_keeps_its_bits),
        cmocka_unit_test(literals_stay_literals),
        cmocka_unit_test(empty_literals_keep_their_axes),
        cmocka_unit_test(any_name_comes_back),
        cmocka_unit_test(a_failed_save_keeps_the_old_files),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
