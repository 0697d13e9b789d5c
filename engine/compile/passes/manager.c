#include "compile/passes/passes.h"

#include "compile/passes/ranged_constants.h"

static void remove_dead_code(np_module *module)
{
    np_value **values = module->builder.values.items;
    size_t count = module->builder.values.count;
    for (size_t id = 0; id < count; id++) {
        values[id]->uses = 0;
        values[id]->is_watched = false;
    }
    for (size_t i = 0; i < module->output_count; i++) {
        module->outputs[i]->uses += !np_only_watches(module, i);
        module->outputs[i]->is_watched |= np_only_watches(module, i);
    }
    for (size_t id = count; id-- > 0;) {
        for (int i = 0; i < values[id]->operand_count; i++) {
            values[id]->operands[i]->uses += values[id]->uses > 0;
            values[id]->operands[i]->is_watched |= values[id]->is_watched;
        }
    }
    size_t kept = 0;
    for (size_t id = 0; id < count; id++) {
        if (values[id]->uses || values[id]->is_watched) {
            values[id]->id = kept;
            values[kept++] = values[id];
        }
    }
    module->builder.values.count = kept;
    module->changed = false;
}

void np_rewrite(np_module *module, np_value *(*rule)(np_builder *b, np_value *value, void *user),
                void *user)
{
    np_builder *b = &module->builder;
    size_t count = b->values.count;
    np_value **old = np_region_copy(b->region, b->values.items, count * sizeof *old);
    b->values.count = 0;
    for (size_t i = 0; i < count; i++) {
        np_value *value = old[i];
        for (int k = 0; k < value->operand_count; k++) {
            value->operands[k] = value->operands[k]->replacement;
        }
        value->id = b->values.count;
        NP_PUSH(b->region, &b->values, value);
        b->origin = value->origin;
        value->replacement = rule(b, value, user);
        module->changed = module->changed || value->replacement != value;
    }
    for (size_t i = 0; i < module->output_count; i++) {
        module->outputs[i] = module->outputs[i]->replacement;
    }
    module->changed = module->changed || b->values.count != count;
}

static void dump(const np_recipe *recipe, np_module *module, const char *pass)
{
    if (recipe->dump) {
        recipe->dump(recipe->dump_user, pass, np_module_text(module));
    }
}

void np_run_passes(np_planner *planner, np_module *module)
{
    /* Views merge before constants fold, so that transposes that cancel are never computed. */
    static const struct {
        const char *name;
        void (*run)(np_planner *planner, np_module *module);
        neap_fusion down_to; /* the least policy under which it runs */
    } passes[] = {
        {"dead code", NULL, NEAP_FUSION_OFF},
        {"common subexpressions", np_share_subexpressions, NEAP_FUSION_ON},
        {"integers", np_use_integers, NEAP_FUSION_OFF},
        {"batch norms", np_fold_batch_norms, NEAP_FUSION_MAX},
        {"views", np_merge_views, NEAP_FUSION_ON},
        {"constant folding", np_fold_constants, NEAP_FUSION_OFF},
        {"ranged constants", np_mark_ranged_constants, NEAP_FUSION_OFF},
        {"contraction", np_contract, NEAP_FUSION_MAX},
        {"folding grown constants", np_fold_constants, NEAP_FUSION_MAX},
        {"winograd", np_choose_winograd, NEAP_FUSION_MAX},
    };
    const np_recipe *recipe = planner->recipe;
    dump(recipe, module, "lowering");
    for (size_t i = 0; i < NP_COUNT(passes); i++) {
        if (recipe->fusion > passes[i].down_to ||
            (passes[i].run == np_mark_ranged_constants && !planner->dims.is_ranged)) {
            continue;
        }
        if (passes[i].run) {
            passes[i].run(planner, module);
        }
        if (module->changed || !passes[i].run) {
            remove_dead_code(module);
        }
        dump(recipe, module, passes[i].name);
    }
}
