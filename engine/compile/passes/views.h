#ifndef NP_COMPILE_PASSES_VIEWS_H
#define NP_COMPILE_PASSES_VIEWS_H

#include "ir/builder.h"

/* The same elements through as few views as can give them. Any other value stays as it is. */
np_value *np_merged_view(np_builder *b, np_value *view);

#endif
