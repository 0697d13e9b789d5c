#include "support/yaml_graphs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static neap_error error;

neap_graph *yaml_graph(const char *text)
{
    neap_graph *graph = NULL;
    assert_ok(neap_graph_parse_yaml(op_context(), text, strlen(text), "t.yaml", &graph, &error));
    return graph;
}

neap_graph *loaded_graph(const char *path)
{
    neap_graph *graph = NULL;
    assert_ok(neap_graph_load(op_context(), path, &graph, &error));
    return graph;
}

const char *save_text(const char *path, const char *text)
{
    return scratch_save(path, text, strlen(text));
}

op_results run_graph(neap_graph *graph, const neap_arg *inputs, size_t count)
{
    enum { MOST_PORTS = 64 };
    neap_tensor *given[MOST_PORTS] = {0};
    neap_tensor *made[MOST_PORTS] = {0};
    assert_in_range(neap_graph_port_count(graph, NEAP_INPUTS), 0, count);
    assert_in_range(neap_graph_port_count(graph, NEAP_OUTPUTS), 0, MOST_PORTS);
    for (size_t i = 0; i < count; i++) {
        given[i] = inputs[i].as.tensor;
    }
    neap_pipeline *pipeline = NULL;
    assert_ok(neap_pipeline_create(graph, NULL, &pipeline, &error));
    assert_ok(neap_pipeline_run(pipeline, given, made, &error));
    neap_pipeline_release(pipeline);
    op_results results = {0};
    for (size_t i = 0; i < neap_graph_port_count(graph, NEAP_OUTPUTS); i++) {
        neap_arg result = adopt_tensor(made[i]);
        if (i < MOST_OP_RESULTS) {
            results.items[results.count++] = result;
        }
    }
    return results;
}

neap_arg result_of(neap_graph *graph, neap_arg input)
{
    neap_arg result = RUN(graph, input).items[0];
    neap_graph_release(graph);
    return result;
}

const neap_error *refusal_of(const char *text, const neap_limits *limits)
{
    neap_context *context = NULL;
    neap_context_options options = {.size = sizeof options, .threads = 1, .limits = limits};
    assert_ok(neap_context_create(&options, &context, &error));
    size_t used = neap_context_memory_used(context);
    neap_graph *graph = NULL;
    neap_status status =
        neap_graph_parse_yaml(context, text, strlen(text), "t.yaml", &graph, &error);
    if (status == NEAP_OK) {
        fail_msg("this loads:\n%.300s", text);
    }
    assert_int_equal(status, error.code);
    assert_null(graph);
    assert_int_equal(neap_context_memory_used(context), used);
    neap_context_release(context);
    return &error;
}

void check_refused(const char *text, neap_status code, int line, int column, const char *words,
                   const char *file, int test_line)
{
    const neap_error *got = refusal_of(text, NULL);
    char place[64];
    int length = snprintf(place, sizeof place, "t.yaml:%d:%d: ", line, column);
    if (got->code != code || got->line != line || got->column != column ||
        strncmp(got->message, place, (size_t)length) != 0 || !strstr(got->message, words) ||
        strchr(got->message, '\n')) {
        print_error("expected %s \"%s...%s\", got %s \"%s\"\n", neap_status_name(code), place,
                    words, neap_status_name(got->code), got->message);
        _fail(file, test_line);
    }
}

void append(long_text *text, const char *format, ...)
{
    enum { LONGEST_PIECE = 1024 };
    if (text->capacity - text->length < LONGEST_PIECE) {
        text->capacity = 2 * text->capacity + LONGEST_PIECE;
        char *larger = realloc(text->chars, text->capacity);
        assert_non_null(larger);
        text->chars = larger;
    }
    va_list args;
    va_start(args, format);
    int length = vsnprintf(text->chars + text->length, LONGEST_PIECE, format, args);
    va_end(args);
    assert_in_range(length, 0, LONGEST_PIECE - 1);
    text->length += (size_t)length;
}
