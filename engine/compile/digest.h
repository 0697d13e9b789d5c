/* Hashes that are stored in snapshots, and so never change. */
#ifndef NP_COMPILE_DIGEST_H
#define NP_COMPILE_DIGEST_H

#include "compile/compile.h"

uint64_t np_digest(uint64_t digest, const void *bytes, size_t count);

/* Of an operation, its attributes and the names that it reads, but not of the nodes before it. */
uint64_t np_node_digest(const np_node *node);

/* Of each value and all that it is computed from, by the value's index. */
const uint64_t *np_value_digests(const np_recipe *recipe, np_region *region);

/* Of all that decides the outputs and the next state. The order of the nodes, their places in the
 * source and the initial values of params and state do not count. */
uint64_t np_recipe_digest(const np_recipe *recipe, np_region *region);

#endif
