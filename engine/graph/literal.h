/* Numbers and nested lists of numbers, as tensors. */
#ifndef NP_GRAPH_LITERAL_H
#define NP_GRAPH_LITERAL_H

#include "base/tensor.h"
#include <neap/operation.h>

/* The shape of a literal, and the type that holds it exactly: f64, i64 or bool. Returns what is
 * wrong with it, or NULL. */
const char *np_literal_spec(const neap_arg *literal, neap_spec *spec);

/* Calls `visit` on each number, in row-major order. The literal must have passed the check above.
 */
void np_literal_visit(const neap_arg *literal, void (*visit)(void *user, const neap_arg *number),
                      void *user);

/* Stores its numbers as `type`, converted as by `cast`. */
void np_literal_store(const neap_arg *literal, neap_type type, void *elements);

/* "a list", "text" and so on, for messages. */
const char *np_arg_text(const neap_arg *arg);

#endif
