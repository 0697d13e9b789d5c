/* Taps: intermediate values, by name, as further outputs. */
#ifndef NP_COMPILE_TAPS_H
#define NP_COMPILE_TAPS_H

#include "compile/compile.h"

/* Copies the recipe's `taps`, and adds an output for each that is not one already. It raises on the
 * region's trap. */
void np_add_taps(np_recipe *recipe, const neap_graph *graph, np_region *region);

#endif
