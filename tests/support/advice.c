#include "support/advice.h"

#include <stdlib.h>
#include <string.h>

enum { HOT_RUNS = 10, MOST_KEPT = 256 };

static bool matches(const neap_advisory *advisory, const char *code, int line, const char *words)
{
    return advisory && strcmp(advisory->code, code) == 0 && advisory->line == line &&
           strcmp(advisory->file, "t.yaml") == 0 && strstr(advisory->text, words) &&
           *advisory->node && *advisory->fix &&
           (advisory->cost_us > 0) == (strcmp(code, "narrow_type") != 0);
}

bool check_advice(neap_pipeline *pipeline, const char *code, int line, const char *words,
                  const char *file, int test_line)
{
    neap_error error;
    neap_advisories *list = NULL;
    assert_ok(neap_pipeline_advisories(pipeline, &list, &error));
    const neap_advisory *first = neap_advisories_at(list, 0);
    if (code ? !matches(first, code, line, words) || neap_advisories_at(list, 1) : first != NULL) {
        for (size_t i = 0; neap_advisories_at(list, i); i++) {
            print_error("%s\n", neap_advisories_at(list, i)->text);
        }
        print_error("expected %s at line %d with '%s'\n", code ? code : "nothing", line, words);
        _fail(file, test_line);
    }
    bool can_apply = first && first->can_apply;
    neap_advisories_release(list);
    return can_apply;
}

neap_pipeline *run_hot(neap_pipeline *pipeline, const neap_arg *inputs, size_t count)
{
    neap_error error;
    neap_tensor *tensors[MOST_OP_RESULTS], *outputs[MOST_OP_RESULTS] = {0};
    for (size_t i = 0; i < count; i++) {
        tensors[i] = inputs[i].as.tensor;
    }
    for (int i = 0; i < HOT_RUNS; i++) {
        assert_ok(neap_pipeline_run(pipeline, tensors, outputs, &error));
    }
    for (int i = 0; i < MOST_OP_RESULTS; i++) {
        neap_tensor_release(outputs[i]);
    }
    return pipeline;
}

static neap_pipeline *kept[MOST_KEPT];
static size_t kept_count;

static void release_kept(void)
{
    while (kept_count > 0) {
        neap_pipeline_release(kept[--kept_count]);
    }
}

neap_pipeline *kept_pipeline(neap_pipeline *pipeline)
{
    assert_true(kept_count < MOST_KEPT && (kept_count > 0 || atexit(release_kept) == 0));
    return kept[kept_count++] = pipeline;
}
