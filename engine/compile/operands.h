/* How a primitive that is a stage of its own reaches its operands. */
#ifndef NP_COMPILE_OPERANDS_H
#define NP_COMPILE_OPERANDS_H

#include "ir/builder.h"
#include "runtime/backend.h"

/* All of a value's row-major elements. The buffer is left for the caller to set. */
np_access np_whole_access(np_builder *b, const np_value *value);

/* The value whose buffer holds the operand: the one behind a view if that can be read as it is, and
 * otherwise the operand itself. `access` says where in it, apart from the buffer. */
np_value *np_operand_source(np_builder *b, const np_backend *backend, const np_value *reader,
                            int operand, np_access *access);

/* Whether the reader takes this view wherever it is its operand, without a copy. */
bool np_is_free_operand(const np_backend *backend, const np_value *reader, const np_value *view);

#endif
