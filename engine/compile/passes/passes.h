/* The passes over a module's primitives. Each may rely on `uses`, and on there being no dead code.
 */
#ifndef NP_COMPILE_PASSES_PASSES_H
#define NP_COMPILE_PASSES_PASSES_H

#include "compile/affine.h"
#include "compile/planner.h"

void np_fold_constants(np_planner *planner, np_module *module);
void np_share_subexpressions(np_planner *planner, np_module *module);
void np_use_integers(np_planner *planner, np_module *module);
void np_merge_views(np_planner *planner, np_module *module);
void np_fold_batch_norms(np_planner *planner, np_module *module);
void np_contract(np_planner *planner, np_module *module);
void np_choose_winograd(np_planner *planner, np_module *module);

static inline bool np_is_map(const np_value *value, nk_opcode opcode)
{
    return value->kind == NP_MAP &&
           ((const np_map_details *)value->details)->opcode == (int32_t)opcode;
}

/* Offers each value in order to `rule`, with its operands already replaced. The rule returns the
 * value, or one of the same type and shape to stand for it. */
void np_rewrite(np_module *module, np_value *(*rule)(np_builder *b, np_value *value, void *user),
                void *user);

/* One line per primitive, in the builder's region. */
const char *np_module_text(np_module *module);

#endif
