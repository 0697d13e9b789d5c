/* Words for why two steps are not one. */
#ifndef NP_ADVICE_UNFUSED_H
#define NP_ADVICE_UNFUSED_H

#include "base/region.h"
#include "ir/value.h"
#include "runtime/apart.h"

const char *np_apart_code(np_apart apart);

/* `maker` is the node whose value passes to the step of `reader`. */
const char *np_apart_words(np_region *region, np_apart apart, const np_origin *maker,
                           const np_origin *reader);

#endif
