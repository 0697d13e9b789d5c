#ifndef NP_COMPILE_ORDER_H
#define NP_COMPILE_ORDER_H

#include "compile/planner.h"

/* Reorders the stages, so that each epilogue comes straight after its stage. It sets their
 * positions, and each buffer's last reader and writer. */
void np_order_stages(np_stage_list stages, const np_backend *backend, neap_fusion fusion,
                     const np_sink *sink);

#endif
