#include "ops/registry.h"

/* PLACEHOLDER */
const np_op_table np_ops_reduction = {NULL, 0};
