#include "compile/planner.h"

#include "backends/cpu/cpu.h"
#include "base/devices.h"
#include "compile/affine.h"
#include "compile/late_folding.h"
#include "compile/partitioner.h"
#include "compile/range.h"
#include "compile/survey.h"

void np_plan_start(np_planner *planner, np_plan **plan)
{
    np_region region = {.heap = planner->recipe->context->heap, .trap = &planner->trap};
    *plan = NP_NEW(&region, np_plan, 1);
    (*plan)->region = region;
}

static void describe_outputs(np_plan *plan, const np_module *module)
{
    size_t count = module->output_count - module->update_count - module->check_count;
    plan->outputs = NP_NEW(&plan->region, np_plan_port, count);
    plan->output_count = count;
    for (size_t i = 0; i < count; i++) {
        const np_value *value = module->outputs[i];
        np_plan_port *port = &plan->outputs[i];
        port->spec = (neap_spec){value->type, value->shape.rank};
        for (int axis = 0; axis < value->shape.rank; axis++) {
            port->spec.shape[axis] = value->shape.dims[axis].code;
        }
        port->bytes = np_value_bytes(value);
    }
}

static np_buffer *as_port(np_buffer *buffer, np_buffer_kind kind, size_t port)
{
    buffer->kind = kind;
    buffer->port = port;
    buffer->varies = kind == NP_BUFFER_INPUT || kind == NP_BUFFER_STATE;
    return buffer;
}

static np_buffer *add_port_buffer(np_sink *sink, np_buffer_kind kind, size_t port, size_t bytes)
{
    return as_port(np_sink_temporary(sink, (int64_t)bytes), kind, port);
}

static void add_port_buffers(np_planner *planner, np_sink *sink, const np_plan *plan,
                             np_module *module)
{
    np_builder *b = &module->builder;
    for (size_t i = 0; i < plan->input_count; i++) {
        const np_plan_port *port = &plan->inputs[i];
        np_dim size = np_dim_of((int64_t)neap_type_size(port->spec.type));
        add_port_buffer(sink, NP_BUFFER_INPUT, i, port->bytes)->bytes =
            np_dim_mul(b, np_shape_count(b, &planner->input_shapes[i]), size).code;
    }
    for (size_t i = 0; i < plan->param_count; i++) {
        add_port_buffer(sink, NP_BUFFER_PARAM, i,
                        planner->recipe->ports[NEAP_PARAMS].items[i]->initial->bytes);
    }
    for (size_t i = 0; i < plan->output_count; i++) {
        as_port(np_value_buffer(b, sink, module->outputs[i]), NP_BUFFER_OUTPUT, i);
    }
}

static void add_state_buffers(np_sink *sink, np_plan *plan, np_module *module)
{
    const np_state_use *uses = module->builder.states.items;
    np_value *const *update = module->outputs + plan->output_count;
    sink->states = plan->states =
        NP_NEW(&plan->region, np_plan_state, module->builder.states.count);
    plan->state_count = module->builder.states.count;
    for (size_t i = 0; i < plan->state_count; i++) {
        np_plan_state *state = &plan->states[i];
        const neap_spec *spec = &uses[i].spec;
        size_t size = neap_type_size(spec->type);
        size_t bytes = (size_t)np_product(spec->shape, spec->rank) * size;
        *state = (np_plan_state){
            uses[i].keeper->index,
            uses[i].part,
            {*spec, bytes, uses[i].is_history, uses[i].initial, uses[i].initial_bytes}};
        if (uses[i].next) {
            np_buffer *next = np_value_buffer(&module->builder, sink, *update++);
            state->next_slot = as_port(next, NP_BUFFER_STATE, i)->slot;
        }
    }
    for (size_t i = 0; i < plan->state_count; i++) {
        np_plan_state *state = &plan->states[i];
        if (!uses[i].next) {
            size_t bytes = uses[i].is_history ? 0 : state->layout.bytes;
            state->next_slot = add_port_buffer(sink, NP_BUFFER_STATE, i, bytes)->slot;
        }
        state->live_slot = add_port_buffer(sink, NP_BUFFER_STATE, i, state->layout.bytes)->slot;
    }
}

void np_plan_keep_steps(np_plan *plan, const np_sink *sink, bool generated)
{
    np_step *steps =
        np_region_copy(sink->keep, sink->steps.items, sink->steps.count * sizeof *steps);
    plan->threads = 1;
    for (size_t i = 0; i < sink->steps.count; i++) {

        plan->jit_refused = plan->jit_refused || (steps[i].uses_jit && !generated);
        steps[i].uses_jit = steps[i].uses_jit && generated;
        plan->threads = (int)np_most(plan->threads, steps[i].threads);
    }
    plan->steps = steps;
    plan->step_count = sink->steps.count;
}

bool np_finish_targets(np_sink *sink)
{
    bool generated = true;
    for (int i = sink->target_count; i-- > 0;) {
        sink->target = &sink->targets[i];
        generated = !sink->target->backend->finish || sink->target->backend->finish(sink);
    }
    return generated;
}

static void add_targets(np_sink *sink, np_plan *plan, const np_recipe *recipe, int device_count)
{
    plan->target_count = sink->target_count = 1 + device_count;
    plan->targets = sink->target = sink->targets =
        NP_NEW(&plan->region, np_target, plan->target_count);
    sink->targets[0] = (np_target){&recipe->context->devices->cpu, &np_cpu_backend};
    for (int i = 0; i < device_count; i++) {
        sink->targets[1 + i] = recipe->devices[i];
    }
}

void np_plan_finish(np_planner *planner, np_module *module, np_plan *plan, bool nested)
{
    const np_recipe *recipe = planner->recipe;
    np_sink sink = {.context = recipe->context,
                    .trap = &planner->trap,
                    .keep = &plan->region,
                    .lasting = &plan->region,
                    .work = module->builder.region,
                    .provenance = nested ? NULL : &planner->provenance,
                    .survey = plan->survey,
                    .threads = nested ? 1 : recipe->threads,
                    .jit = !nested && recipe->context->info.jit};
    add_targets(&sink, plan, recipe, nested ? 0 : recipe->device_count);
    describe_outputs(plan, module);
    add_port_buffers(planner, &sink, plan, module);
    add_state_buffers(&sink, plan, module);
    neap_fusion fusion = nested ? NEAP_FUSION_ON : recipe->fusion;
    if (sink.target_count > 1) {
        np_claim_values(planner, module, &sink);
    }
    np_stage_list stages = np_fuse(module, fusion, &sink, plan);
    if (sink.target_count > 1) {
        stages = np_partition_stages(planner, stages, &sink);
    }
    if (!nested && planner->request->range) {
        np_range_create(planner, stages, &sink);
        return;
    }
    np_compile_groups(stages, fusion, &sink);
    np_plan_keep_steps(plan, &sink, np_finish_targets(&sink));
    np_share_folded_constants(planner, &sink);
    np_plan_memory(plan, &sink, nested ? NULL : &planner->graph_data, recipe->context->info.arena);
}

static void plan_recipe(void *argument)
{
    np_planner *planner = argument;
    np_plan_start(planner, &planner->plan);
    np_module module = {
        .builder = {.trap = &planner->trap, .region = &planner->work, .dims = &planner->dims}};
    np_plan_survey *survey = planner->plan->survey =
        planner->request->surveys ? np_survey_begin(planner) : NULL;
    np_lower_graph(planner, &module);
    if (survey) {
        np_survey_lowered(planner, &module.builder);
    }
    np_run_passes(planner, &module);
    if (survey) {
        np_survey_passes(planner, &module.builder);
    }
    np_plan_finish(planner, &module, planner->plan, false);
}

neap_status np_compile(const np_recipe *recipe, const np_plan_request *request, np_plan **plan,
                       neap_error *error)
{
    np_planner planner = {recipe, request, {.error = error}};
    planner.work = (np_region){.heap = recipe->context->heap, .trap = &planner.trap};
    planner.nested_work = planner.work;
    planner.trap.deadline = np_context_deadline(recipe->context);
    planner.dims = (np_dim_table){.region = &planner.work, .is_ranged = request->range != NULL};
    neap_status status = np_protect(&planner.trap, plan_recipe, &planner);
    np_plan_free(planner.nested_plan);
    np_region_free(&planner.nested_work);
    np_region_free(&planner.work);
    if (status != NEAP_OK) {
        if (request->doubt) {
            *request->doubt = planner.dims.doubt;
        }
        np_plan_free(planner.plan);
        return status;
    }
    planner.plan->region.trap = NULL;
    *plan = planner.plan;
    return NEAP_OK;
}
