/* The plan that a profile times: a twin of the pipeline's, with inputs, outputs and state of its
 * own. */
#include "api/profile.h"

#include "compile/range.h"

#include <string.h>

static neap_spec declared_spec(np_profiler *p, const neap_port *port)
{
    const neap_pattern *pattern = &port->pattern;
    neap_spec spec = {port->value->type, pattern->rank};
    bool is_fixed = pattern->rank != NEAP_ANY_RANK;
    for (int axis = 0; axis < pattern->rank; axis++) {
        spec.shape[axis] = pattern->shape[axis].size;
        is_fixed = is_fixed && !pattern->shape[axis].name && spec.shape[axis] != NEAP_ANY_SIZE;
    }
    if (!is_fixed) {
        p->trap.site = &port->site;
        np_raise(&p->trap, NEAP_ERROR_SHAPE,
                 "a profile needs the input's shape; run or prepare first, or give it inputs");
    }
    return spec;
}

static neap_spec spec_of_input(np_profiler *p, size_t input)
{
    const neap_port *port = p->recipe.ports[NEAP_INPUTS].items[input];
    const np_plan *latest = p->pipeline->plans;
    if (p->options.inputs && !p->options.inputs[input]) {
        p->trap.site = &port->site;
        np_raise(&p->trap, NEAP_ERROR_ARGUMENT, "the input is missing");
    }
    if (p->options.inputs) {
        return p->options.inputs[input]->spec;
    }
    if (latest && latest->range && !latest->range->is_sized) {
        return latest->range->shapes.most[input];
    }
    return latest ? latest->inputs[input].spec : declared_spec(p, port);
}

/* Floats lie between 0 and 1, where no function is slow. Wide integers are mostly indices. */
static void seed(neap_tensor *tensor, size_t input)
{
    const neap_type type = tensor->spec.type;
    const size_t size = neap_type_size(type);
    const int64_t period = np_least(tensor->count, 4099);
    for (int64_t i = 0; i < period; i++) {
        const uint64_t bits = np_hash(input, &i, sizeof i);
        char *element = tensor->data + (size_t)i * size;
        if (neap_type_is_float(type)) {
            np_element_set_float(element, type, (double)(bits % 1023 + 1) / 1024);
        } else {
            np_element_set_int(element, type,
                               (int64_t)(bits & (type == NEAP_BOOL || size > 2 ? 1 : 0xffff)));
        }
    }
    for (size_t done = (size_t)period * size; done < tensor->bytes; done *= 2) {
        memcpy(tensor->data + done, tensor->data,
               done < tensor->bytes - done ? done : tensor->bytes - done);
    }
}

static neap_tensor *make_input(np_profiler *p, size_t input, const neap_spec *spec)
{
    neap_tensor *given = p->options.inputs ? p->options.inputs[input] : NULL;
    if (given && given->direct) {
        np_check(&p->trap, neap_tensor_fetch(given, p->trap.error));
        return given;
    }
    neap_tensor *tensor = np_tensor_in(&p->work, spec);
    if (given) {
        neap_tensor_copy_out(given, tensor->data);
        return tensor;
    }
    seed(tensor, input);
    const np_plan *latest = p->pipeline->plans;
    for (size_t i = 0; latest && i < latest->ties.count; i++) {
        const np_tie *tie = &latest->ties.items[i];
        if (!tie->is_param && tie->port == input) {
            memcpy(tensor->data, tie->data, tie->bytes);
        }
    }
    return tensor;
}

static void take_sizes(np_profiler *p, const neap_spec *specs)
{
    int64_t sizes[NP_MAX_RANGED];
    memset(sizes, -1, sizeof sizes);
    for (size_t i = 0; i < p->plan->input_count; i++) {
        np_plan_admits(p->plan, i, &specs[i], sizes);
    }
    uint64_t allocations = 0;
    np_check(&p->trap, np_plan_resize(p->plan, sizes, &allocations, p->trap.error));
}

static void bind_state(np_profiler *p, const np_plan_state *state)
{
    const size_t bytes = np_state_size(&state->layout);
    np_state_memory *copy = memset(np_region_bulk(&p->work, bytes), 0, bytes);
    for (const np_state_cell *cell = p->pipeline->cells.by_keeper[state->keeper];
         cell && cell->keeper == state->keeper; cell = cell->next) {
        if (cell->part == state->part && np_state_size(&cell->layout) == bytes &&
            np_spec_equal(&cell->layout.spec, &state->layout.spec)) {
            memcpy(copy, cell->memory, bytes);
        }
    }
    np_state_bind(state, copy, p->plan->slots);
}

static void bind_slots(np_profiler *p, neap_tensor *const *inputs, char *params)
{
    const neap_pipeline *pipeline = p->pipeline;
    np_plan *plan = p->plan;
    /* The pipeline keeps nothing in its arena between runs. */
    np_plan_bind(plan, pipeline->arena && plan->arena_bytes <= pipeline->arena_bytes
                           ? pipeline->arena
                           : np_region_bulk(&p->work, plan->arena_bytes));
    char **slot = plan->slots;
    for (size_t i = 0; i < plan->input_count; i++) {
        *slot++ = inputs[i]->data;
    }
    for (size_t i = 0; i < plan->param_count; i++) {
        *slot++ = params + pipeline->params.offsets[i];
    }
    for (size_t i = 0; i < plan->output_count; i++) {
        *slot++ = np_tensor_in(&p->work, &plan->outputs[i].spec)->data;
    }
    np_check(&p->trap, np_cells_fetch(&pipeline->cells, p->trap.error));
    for (size_t i = 0; i < plan->state_count; i++) {
        bind_state(p, &plan->states[i]);
    }
}

void np_profile_plan(np_profiler *p)
{
    neap_pipeline *pipeline = p->pipeline;
    p->recipe = pipeline->recipe;
    p->recipe.dump = NULL;
    const size_t count = p->recipe.ports[NEAP_INPUTS].count;
    neap_spec *specs = NP_NEW(&p->work, neap_spec, count);
    neap_tensor **inputs = NP_NEW(&p->work, neap_tensor *, count);
    for (size_t i = 0; i < count; i++) {
        specs[i] = spec_of_input(p, i);
        inputs[i] = make_input(p, i, &specs[i]);
    }
    char *params = np_params_acquire(&pipeline->params);
    const np_plan *twin = np_pipeline_find_plan(pipeline, specs, specs, params);
    const np_shape_range *range = twin && twin->range ? &twin->range->shapes : NULL;
    const bool has_values = !range && (p->options.inputs || pipeline->plans);
    np_plan_request request = {range ? range->most : specs,
                               has_values ? inputs : NULL,
                               params,
                               pipeline->params.offsets,
                               range,
                               .surveys = true};
    np_check(&p->trap, np_compile(&p->recipe, &request, &p->plan, p->trap.error));
    if (range) {
        take_sizes(p, specs);
    }
    if (p->plan->threads > 1) {
        np_check(&p->trap, np_pool_start(pipeline->context->pool, p->trap.error));
    }
    bind_slots(p, inputs, params);
}
