#include "compile/passes/passes.h"

#include "backends/cpu/cpu.h"
#include "compile/late_folding.h"
#include "compile/operands.h"

/* A map that grows its constants past this, as a grid of coordinates does, is cheaper to compute in
 * registers on each run than to load. */
enum { MOST_GROWN_ELEMENTS = 1 << 14 };

typedef struct fate {
    int64_t source; /* the elements of the largest constant behind the value; -1 if it varies */
    bool runs;      /* a step or an output reads it */
    bool watched;   /* a tap or a check reads it, but must not decide what folds */
    bool chosen;    /* to become a constant */
    bool computed;  /* now, for itself or for one that is chosen */
    bool exposed;   /* to a reader that may look at the elements while planning */
} fate;

typedef struct folding {
    np_planner *planner;
    fate *fates; /* by id */
    int64_t most_grown;
    NP_LIST(np_value *) values;
} folding;

static int64_t source_elements(const folding *f, const np_value *value)
{
    if (np_is_leaf(value) || value->is_ranged) {
        return value->kind == NP_CONSTANT ? np_value_count(value) : -1;
    }
    if (value->kind == NP_CALLBACK || value->kind == NP_CHECK) {
        return -1;
    }
    int64_t most = value->kind > NP_CONCAT ? np_value_count(value) : 0;
    int64_t sum = 0;
    for (int i = 0; i < value->operand_count; i++) {
        int64_t elements = f->fates[value->operands[i]->id].source;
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
        return value->kind != NP_VIEW || !np_is_free_operand(&np_cpu_backend, reader, value);
    }
    if (value->kind == NP_VIEW || value->kind == NP_INDEX) {
        return false;
    }
    return value->kind > NP_CONCAT ||
           np_value_count(value) <= np_most(f->fates[value->id].source, f->most_grown);
}

static void consider(folding *f, const np_value *value, const np_value *reader)
{
    fate *of = &f->fates[value->id];
    of->runs = true;
    of->chosen =
        of->chosen || (of->source >= 0 && !np_is_leaf(value) && is_worth_folding(f, value, reader));
}

/* Weights are only packed, and a table is only read by runs. But a view that is not free becomes a
 * map, which may take an element as an immediate. */
static bool takes_late(const folding *f, const np_value *reader, int operand)
{
    if (reader->kind == NP_MATMUL || reader->kind == NP_CONV || reader->kind == NP_INTEGER_MATMUL ||
        reader->kind == NP_INTEGER_CONV) {
        return operand == 1;
    }
    bool passes_on = reader->kind == NP_VIEW && !f->fates[reader->id].exposed;
    return (passes_on || reader->kind == NP_GATHER) && operand == 0 &&
           reader->operands[0]->kind != NP_VIEW;
}

/* All its readers have had their turn. */
static void decide(folding *f, np_value *value)
{
    fate *of = &f->fates[value->id];
    if (value->kind == NP_CONSTANT && of->exposed) {
        size_t bytes = np_value_bytes(value);
        value->data = np_constant_elements(f->planner, value->data, bytes);
    }
    if (of->chosen && (of->exposed || !np_fold_late(f->planner, value))) {
        NP_PUSH(&f->planner->work, &f->values, value);
        of->computed = true;
    }
    for (int i = 0; of->watched && !of->chosen && i < value->operand_count; i++) {
        fate *operand = &f->fates[value->operands[i]->id];
        operand->watched = operand->exposed = true;
    }
    for (int i = 0; (of->runs || of->computed) && i < value->operand_count; i++) {
        fate *operand = &f->fates[value->operands[i]->id];
        operand->computed = operand->computed || of->computed;
        operand->exposed = operand->exposed || of->computed || !takes_late(f, value, i);
        if (of->runs && !of->chosen) {
            consider(f, value->operands[i], value);
        }
    }
}

void np_fold_constants(np_planner *planner, np_module *module)
{
    np_value **values = module->builder.values.items;
    size_t count = module->builder.values.count;
    /* What folds only while it is small waits for contraction, or its bits would follow its size.
     */
    bool waits = planner->recipe->fusion == NEAP_FUSION_MAX && !module->is_contracted;
    folding f = {planner, NP_NEW(&planner->work, fate, count), waits ? 0 : MOST_GROWN_ELEMENTS};
    for (size_t id = 0; id < count; id++) {
        f.fates[id].source = source_elements(&f, values[id]);
    }
    for (size_t i = 0; i < module->output_count; i++) {
        if (waits && np_only_watches(module, i)) {
            f.fates[module->outputs[i]->id].watched = true;
        } else {
            consider(&f, module->outputs[i], NULL);
        }
        f.fates[module->outputs[i]->id].exposed = true;
    }
    for (size_t id = count; id-- > 0;) {
        decide(&f, values[id]);
        module->changed = module->changed || f.fates[id].chosen;
    }
    if (f.values.count) {
        np_evaluate(planner, f.values.items, f.values.count);
    }
}
