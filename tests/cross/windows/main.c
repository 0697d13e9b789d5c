/* Runs every test, in the current folder, which should be empty. */
#include "harness.h"

#include <setjmp.h>
#include <stdio.h>

neap_context *context;
neap_error error;
static jmp_buf test_end;

void fail_at(const char *what, const char *file, int line)
{
    printf("%s:%d: expected %s; the last error is \"%s\"\n", file, line, what, error.message);
    longjmp(test_end, 1);
}

neap_pipeline *compile_yaml(neap_context *in, const char *yaml, neap_error *why)
{
    neap_graph *graph = NULL;
    neap_pipeline *pipeline = NULL;
    if (neap_graph_parse_yaml(in, yaml, strlen(yaml), NULL, &graph, why) == NEAP_OK) {
        neap_pipeline_create(graph, NULL, &pipeline, why);
    }
    neap_graph_release(graph);
    return pipeline;
}

neap_tensor *counting_floats(neap_context *in, int64_t count)
{
    neap_tensor *tensor = NULL;
    if (neap_tensor_create(in, &(neap_spec){NEAP_F32, 1, {count}}, &tensor, NULL) == NEAP_OK) {
        float *values = neap_tensor_edit(tensor);
        for (int64_t i = 0; i < count; i++) {
            values[i] = (float)i;
        }
    }
    return tensor;
}

static bool passes(const test *one)
{
    error.message[0] = '\0';
    if (setjmp(test_end) != 0) {
        printf("%s failed\n", one->name);
        return false;
    }
    one->run();
    return true;
}

int main(int count, char **arguments)
{
    (void)setvbuf(stdout, NULL, _IONBF, 0);
    neap_context_options options = {sizeof options, .threads = 4, .ignore_environment = true};
    if (neap_context_create(&options, &context, &error) != NEAP_OK) {
        printf("%s\n", error.message);
        return 1;
    }
    if (count > 1) {
        die_while_writing(arguments[1]);
    }
    const test *const lists[] = {number_tests, file_tests, thread_tests, jit_tests};
    int passed = 0;
    int failed = 0;
    for (size_t i = 0; i < ARRAYSIZE(lists); i++) {
        for (const test *one = lists[i]; one->name; one++) {
            *(passes(one) ? &passed : &failed) += 1;
        }
    }
    neap_context_release(context);
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0;
}
