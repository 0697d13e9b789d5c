#include "support/profiles.h"

#include <string.h>

neap_status try_pipeline(const char *text, neap_compile_options options, neap_pipeline **pipeline,
                         neap_error *error)
{
    neap_graph *graph = NULL;
    options.size = sizeof options;
    neap_context *context = options.context ? options.context : op_context();
    neap_status status =
        neap_graph_parse_yaml(context, text, strlen(text), "t.yaml", &graph, error);
    status = status ? status : neap_pipeline_create(graph, &options, pipeline, error);
    neap_graph_release(graph);
    return status;
}

neap_pipeline *pipeline_with(const char *text, neap_compile_options options)
{
    neap_error error;
    neap_pipeline *pipeline = NULL;
    assert_ok(try_pipeline(text, options, &pipeline, &error));
    return pipeline;
}

static bool holds(neap_indices indices, size_t index)
{
    for (size_t i = 0; i < indices.count; i++) {
        if (indices.items[i] == index) {
            return true;
        }
    }
    return false;
}

static void check_step(const neap_profile *profile, size_t index)
{
    const neap_profile_step *step = neap_profile_step_at(profile, index);
    const bool is_last = index + 1 == profile->step_count;
    assert_true(step->kernel[0] && step->isa[0] && step->level[0]);
    assert_true(step->share >= 0 && step->share <= 1 && step->start_us <= step->end_us);
    assert_true(step->nodes.count > 0);
    assert_true(is_last ? step->neighbour == NEAP_NO_INDEX
                        : step->neighbour > index && step->neighbour < profile->step_count);
    assert_true(is_last == !step->unfused[0] && is_last == !step->unfused_code[0]);
    for (size_t i = 0; i < step->nodes.count; i++) {
        assert_true(holds(neap_profile_node_at(profile, step->nodes.items[i])->steps, index));
    }
    int64_t tasks = 0;
    const neap_profile_span *span;
    for (size_t i = 0; (span = neap_profile_span_at(profile, i)) != NULL; i++) {
        if (span->step == index) {
            assert_true(span->thread < step->threads && span->start_us >= step->start_us &&
                        span->start_us <= span->end_us && span->end_us <= step->end_us);
            tasks += span->tasks;
        }
    }
    assert_int_equal(tasks, step->tasks);
}

/* Two buffers may meet only in the step that writes one over the other. */
static void check_buffer(const neap_profile *profile, size_t index)
{
    const neap_profile_buffer *x = neap_profile_buffer_at(profile, index);
    assert_true(x->offset + x->bytes <= profile->arena_bytes - profile->scratch_bytes);
    assert_true(x->first_step <= x->last_step && x->last_step < profile->step_count);
    assert_true(x->node < profile->node_count);
    for (size_t other = 0; other < index; other++) {
        const neap_profile_buffer *y = neap_profile_buffer_at(profile, other);
        assert_true(x->offset >= y->offset + y->bytes || y->offset >= x->offset + x->bytes ||
                    x->first_step >= y->last_step || y->first_step >= x->last_step);
    }
}

neap_profile *profile_of(neap_pipeline *pipeline, neap_tensor *const *inputs)
{
    neap_error error;
    neap_profile *profile = NULL;
    assert_ok(neap_pipeline_profile(
        pipeline, &(neap_profile_options){sizeof(neap_profile_options), inputs, 1}, &profile,
        &error));
    assert_string_equal(profile->data, inputs ? "given" : "seeded");
    for (size_t i = 0; i < profile->step_count; i++) {
        check_step(profile, i);
    }
    for (size_t i = 0; i < profile->buffer_count; i++) {
        check_buffer(profile, i);
    }
    const neap_profile_node *node;
    for (size_t i = 0; (node = neap_profile_node_at(profile, i)) != NULL; i++) {
        assert_true(node->steps.count > 0 || strcmp(node->fate, "computed") != 0);
        for (size_t k = 0; k < node->operand_count; k++) {
            assert_true(node->operands[k].node < i);
        }
    }
    return profile;
}

const neap_profile_node *node_named(const neap_profile *profile, const char *name)
{
    for (size_t i = profile->node_count; i-- > 0;) {
        if (strcmp(neap_profile_node_at(profile, i)->name, name) == 0) {
            return neap_profile_node_at(profile, i);
        }
    }
    fail_msg("no node is named '%s'", name);
    return NULL;
}
