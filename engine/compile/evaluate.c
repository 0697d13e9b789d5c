/* Computing primitives while planning: a copy of them becomes a small plan, which runs at once. */
#include "compile/planner.h"

#include "compile/affine.h"
#include "compile/provenance.h"
#include "runtime/cursor.h"

#include <stdlib.h>

enum { MOST_DECIDING_ELEMENTS = 4096 };

void np_become_constant(np_value *value, const void *data)
{
    value->kind = NP_CONSTANT;
    value->data = data;
    value->operand_count = 0;
    value->details = NULL;
    value->details_size = 0;
}

/* The plan then holds only for this value of the input or param. */
static void tie(np_planner *planner, np_value *source)
{
    const np_plan_request *request = planner->request;
    np_plan *plan = planner->plan;
    np_tie made = {source->kind == NP_PARAM, (size_t)((const np_source *)source->details)->port};
    made.bytes = (size_t)np_value_count(source) * neap_type_size(source->type);
    const char *name = source->origin->site.node;
    if (made.is_param) {
        made.data = np_region_copy(&plan->region,
                                   request->params + request->param_offsets[made.port], made.bytes);
    } else if (np_value_count(source) > MOST_DECIDING_ELEMENTS) {
        np_raise(&planner->trap, NEAP_ERROR_LIMIT,
                 "a shape or attribute depends on the values of the input '%s', which passes the "
                 "limit of %d elements for that",
                 name, MOST_DECIDING_ELEMENTS);
    } else if (!request->input_values) {
        np_raise(&planner->trap, NEAP_ERROR_UNSUPPORTED,
                 "a shape or attribute depends on the values of the input '%s', so only a run can "
                 "make this plan",
                 name);
    } else {
        void *copy = np_region_allocate(&plan->region, made.bytes, 1);
        np_check(&planner->trap,
                 neap_tensor_fetch(request->input_values[made.port], planner->trap.error));
        neap_tensor_copy_out(request->input_values[made.port], copy);
        made.data = copy;
    }
    NP_PUSH(&plan->region, &plan->ties, made);
    np_become_constant(source, made.data);
}

static int by_id(const void *x, const void *y)
{
    size_t left = (*(np_value *const *)x)->id;
    size_t right = (*(np_value *const *)y)->id;
    return (left > right) - (left < right);
}

static void reach(np_builder *b, np_value *value)
{
    if (!value->copy) {
        value->copy = value;
        NP_PUSH(b->region, &b->values, value);
    }
}

/* Fills the module with copies of the wanted values and of all that they depend on. */
static void copy_dependencies(np_planner *planner, np_module *module, np_value *const *wanted)
{
    np_builder *b = &module->builder;
    for (size_t i = 0; i < module->output_count; i++) {
        reach(b, wanted[i]);
    }
    for (size_t next = 0; next < b->values.count; next++) {
        np_value *value = b->values.items[next];
        if (value->is_ranged) {
            b->origin = value->origin;
            np_dim_fixed(b, np_ranged_part(b, value));
            np_defer(b);
        }
        if (value->kind == NP_STATE) {
            np_raise(&planner->trap, NEAP_ERROR_UNSUPPORTED,
                     "a shape or attribute cannot depend on state, which changes with every run");
        }
        if (value->kind == NP_INPUT || value->kind == NP_PARAM) {
            tie(planner, value);
        }
        for (int i = 0; i < value->operand_count; i++) {
            reach(b, value->operands[i]);
        }
    }
    size_t count = b->values.count;
    np_value **originals = np_region_copy(b->region, b->values.items, count * sizeof(np_value *));
    qsort(originals, count, sizeof(np_value *), by_id);
    for (size_t id = 0; id < count; id++) {
        np_value *copy = np_region_copy(b->region, originals[id], sizeof(np_value));
        copy->id = id;
        copy->operands = NP_NEW(b->region, np_value *, copy->operand_count);
        for (int i = 0; i < copy->operand_count; i++) {
            copy->operands[i] = originals[id]->operands[i]->copy;
        }
        b->values.items[id] = originals[id]->copy = copy;
    }
    module->outputs = NP_NEW(b->region, np_value *, module->output_count);
    for (size_t i = 0; i < module->output_count; i++) {
        module->outputs[i] = wanted[i]->copy;
    }
    for (size_t id = 0; id < count; id++) {
        originals[id]->copy = NULL;
    }
}

void np_compute(np_planner *planner, np_value *const *values, size_t count, void *const *results)
{
    np_region *work = &planner->nested_work;
    np_module module = {{.trap = &planner->trap, .region = work, .dims = &planner->dims},
                        .output_count = count};
    copy_dependencies(planner, &module, values);
    np_plan_start(planner, &planner->nested_plan);
    np_plan *plan = planner->nested_plan;
    np_plan_finish(planner, &module, plan, true);
    np_plan_bind(plan, np_region_bulk(work, plan->arena_bytes));
    for (size_t i = 0; i < count; i++) {
        plan->slots[i] = results[i];
    }
    np_cursor cursor = {plan, planner->recipe->context, .fault.error = planner->trap.error};
    np_check(&planner->trap, np_cursor_drain(&cursor, &planner->trap.deadline));
    planner->nested_plan = NULL;
    np_plan_free(plan);
    np_region_reset(work);
}

void np_evaluate(np_planner *planner, np_value *const *values, size_t count)
{
    const neap_site *site = planner->trap.site;
    void **results = NP_NEW(&planner->work, void *, count);
    for (size_t i = 0; i < count; i++) {
        size_t bytes = (size_t)np_value_count(values[i]) * neap_type_size(values[i]->type);
        planner->trap.site = values[i]->origin ? &values[i]->origin->site : site;
        results[i] = np_region_bulk(&planner->work, bytes);
    }
    np_compute(planner, values, count, results);
    planner->trap.site = site;
    for (size_t i = 0; i < count; i++) {
        if (values[i]->kind != NP_CONSTANT) {
            np_provenance_of_folding(&planner->provenance, &planner->work, values[i], results[i]);
            np_become_constant(values[i], results[i]);
        }
    }
}
