#include "compile/passes/passes.h"

#include "compile/operands.h"

/* A map that grows its constants past this, as a grid of coordinates does, is cheaper to compute in
 * registers on each run than to load. */
enum { MOST_GROWN_ELEMENTS = 1 << 14 };

typedef struct folding {
    const np_backend *backend;
    int64_t
        *sources; /* per value: the elements of the largest constant behind it; -1 if it varies */
    bool *chosen;
    NP_LIST(np_value *) values;
    np_region *region;
} folding;

static int64_t source_elements(const folding *f, const np_value *value)
{
    if (np_is_leaf(value)) {
        return value->kind == NP_CONSTANT ? np_value_count(value) : -1;
    }
    if (value->kind == NP_CALLBACK) {
        return -1;
    }
    int64_t most = value->kind > NP_CONCAT ? np_value_count(value) : 0;
    int64_t sum = 0;
    for (int i = 0; i < value->operand_count; i++) {
        int64_t elements = f->sources[value->operands[i]->id];
        if (elements < 0) {
            return -1;
        }
        most = np_most(most, elements);
        sum = np_least(sum + elements, NP_DIM_LIMIT / 2);
    }
    return value->kind == NP_CONCAT ? sum : most;
}

static bool is_worth_folding(const folding *f, const np_value *value, const np_value *reader)
{
    if (reader && reader->kind > NP_CONCAT) {
        return value->kind != NP_VIEW || !np_is_free_operand(f->backend, reader, value);
    }
    if (value->kind == NP_VIEW || value->kind == NP_INDEX) {
        return false;
    }
    return value->kind > NP_CONCAT ||
           np_value_count(value) <= np_most(f->sources[value->id], MOST_GROWN_ELEMENTS);
}

static void consider(folding *f, np_value *value, const np_value *reader)
{
    if (f->sources[value->id] >= 0 && !np_is_leaf(value) && !f->chosen[value->id] &&
        is_worth_folding(f, value, reader)) {
        f->chosen[value->id] = true;
        NP_PUSH(f->region, &f->values, value);
    }
}

void np_fold_constants(np_planner *planner, np_module *module)
{
    np_value **values = module->builder.values.items;
    size_t count = module->builder.values.count;
    np_region *region = &planner->work;
    folding f = {planner->backend, NP_NEW(region, int64_t, count), NP_NEW(region, bool, count),
                 .region = region};
    bool *runs = NP_NEW(region, bool, count);
    for (size_t id = 0; id < count; id++) {
        f.sources[id] = source_elements(&f, values[id]);
    }
    for (size_t i = 0; i < module->output_count; i++) {
        consider(&f, module->outputs[i], NULL);
        runs[module->outputs[i]->id] = true;
    }
    for (size_t id = count; id-- > 0;) {
        for (int i = 0; runs[id] && !f.chosen[id] && i < values[id]->operand_count; i++) {
            consider(&f, values[id]->operands[i], values[id]);
            runs[values[id]->operands[i]->id] = true;
        }
    }
    if (f.values.count) {
        np_evaluate(planner, f.values.items, f.values.count);
        module->changed = true;
    }
}
