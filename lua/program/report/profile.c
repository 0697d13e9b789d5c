/* The report as JSON, for --json and for the page. */
#include "advice.h"
#include "report.h"

enum { FORMAT_VERSION = 1 };

static void print_index(json *out, const char *key, size_t index)
{
    if (index == NEAP_NO_INDEX) {
        json_text(out, key, NULL);
    } else {
        json_integer(out, key, (int64_t)index);
    }
}

static void print_indices(json *out, const char *key, neap_indices indices)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < indices.count; i++) {
        print_index(out, NULL, indices.items[i]);
    }
    json_close(out, ']');
}

static void print_step(const neap_profile *profile, size_t index, json *out)
{
    const neap_profile_step *step = neap_profile_step_at(profile, index);
    json_text(out, "name", step_title(profile, step));
    print_indices(out, "nodes", step->nodes);
    print_indices(out, "reads", step->reads);
    print_index(out, "main_node", step->main_node);
    json_text(out, "kernel", step->kernel);
    json_text(out, "isa", step->isa);
    json_text(out, "slow", step->slow);
    json_bool(out, "jit", step->jit);
    json_integer(out, "threads", step->threads);
    json_integer(out, "tasks", step->tasks);
    json_rounded(out, "time_us", step->time_us);
    json_integer(out, "bytes", (int64_t)step->bytes);
    json_integer(out, "operations", (int64_t)step->operations);
    json_text(out, "bound", step->bound);
    json_rounded(out, "share", step->share);
    json_text(out, "level", step->level);
    print_index(out, "neighbour", step->neighbour);
    json_text(out, "unfused_code", step->unfused_code);
    json_text(out, "unfused", step->unfused);
}

/* Most of a large model's nodes are constants and shape arithmetic, so the page gets less. */
static void print_node(const neap_profile *profile, size_t index, json *out)
{
    const neap_profile_node *node = neap_profile_node_at(profile, index);
    json_text(out, "name", node->name);
    json_text(out, "label", node->label);
    json_text(out, "operation", node->operation);
    json_text(out, "fate", node->fate);
    if (!out->in_page || node->line > 0) {
        json_text(out, "file", node->file);
        json_integer(out, "line", node->line);
    }
    if (!out->in_page) {
        print_indices(out, "steps", node->steps);
    }
    json_open(out, "operands", '[');
    for (size_t i = 0; i < node->operand_count; i++) {
        print_index(out, NULL, node->operands[i].node);
    }
    json_close(out, ']');
    json_open(out, "results", '[');
    for (size_t i = 0; i < node->result_count; i++) {
        char text[NEAP_SPEC_TEXT];
        const neap_spec *spec = &node->results[i];
        json_text(out, NULL, spec->type ? neap_spec_format(spec, text, sizeof text) : NULL);
    }
    json_close(out, ']');
}

static void print_output(const neap_profile *profile, size_t index, json *out)
{
    const neap_profile_output *output = neap_profile_output_at(profile, index);
    json_text(out, "name", output->name);
    print_index(out, "node", output->value.node);
    print_index(out, "result", output->value.result);
    print_index(out, "state", output->state);
}

static void print_span(const neap_profile *profile, size_t index, json *out)
{
    const neap_profile_span *span = neap_profile_span_at(profile, index);
    print_index(out, "step", span->step);
    json_integer(out, "thread", span->thread);
    json_integer(out, "tasks", span->tasks);
    json_rounded(out, "start_us", span->start_us);
    json_rounded(out, "end_us", span->end_us);
}

static void print_buffer(const neap_profile *profile, size_t index, json *out)
{
    const neap_profile_buffer *buffer = neap_profile_buffer_at(profile, index);
    json_integer(out, "offset", (int64_t)buffer->offset);
    json_integer(out, "bytes", (int64_t)buffer->bytes);
    print_index(out, "first_step", buffer->first_step);
    print_index(out, "last_step", buffer->last_step);
    print_index(out, "node", buffer->node);
}

static void print_list(const neap_profile *profile, const char *key, size_t count,
                       void (*print)(const neap_profile *, size_t, json *), json *out)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_open(out, NULL, '{');
        print(profile, i, out);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void print_machine(const neap_machine *machine, json *out)
{
    static const char *const levels[] = {"L1", "L2", "L3", "memory"};
    json_open(out, "machine", '{');
    json_rounded(out, "operations_per_us", machine->operations_per_us);
    json_rounded(out, "int8_operations_per_us", machine->int8_operations_per_us);
    json_open(out, "bytes_per_us", '{');
    for (int level = NEAP_LEVEL_L1; level <= NEAP_LEVEL_MEMORY; level++) {
        json_rounded(out, levels[level], machine->bytes_per_us[level]);
    }
    json_close(out, '}');
    json_close(out, '}');
}

static void print_inputs(const report *found, json *out)
{
    json_open(out, "inputs", '[');
    for (size_t i = 0; i < found->source->inputs.count; i++) {
        json_open(out, NULL, '{');
        json_text(out, "name", session_port(found->source, NEAP_INPUTS, i)->name);
        json_spec(out, neap_tensor_spec(found->source->inputs.tensors[i]));
        json_bool(out, "made_up", found->made_up[i]);
        json_close(out, '}');
    }
    json_close(out, ']');
    if (found->stand_in) {
        json_integer(out, "stand_in_size", found->stand_in);
    }
}

void print_profile(const report *found, json *out)
{
    const neap_profile *profile = found->profile;
    json_integer(out, "format", FORMAT_VERSION);
    json_text(out, "version", neap_version());
    json_text(out, "file", found->source->args->subject);
    json_text(out, "name", neap_graph_name(found->source->graph));
    json_text(out, "description", neap_graph_description(found->source->graph));
    json_rounded(out, "time_us", profile->time_us);
    json_integer(out, "runs", profile->runs);
    json_text(out, "isa", profile->isa);
    json_integer(out, "threads", profile->threads);
    json_integer(out, "arena_bytes", (int64_t)profile->arena_bytes);
    json_integer(out, "scratch_bytes", (int64_t)profile->scratch_bytes);
    print_machine(profile->machine, out);
    print_inputs(found, out);
    print_list(profile, "steps", profile->step_count, print_step, out);
    print_list(profile, "nodes", profile->node_count, print_node, out);
    print_list(profile, "outputs", profile->output_count, print_output, out);
    print_list(profile, "spans", profile->span_count, print_span, out);
    print_list(profile, "buffers", profile->buffer_count, print_buffer, out);
    print_advisories(found->source->advisories, out);
}
