#include "ops/registry.h"

/* PLACEHOLDER */
const np_op_table np_ops_activation = {NULL, 0};
