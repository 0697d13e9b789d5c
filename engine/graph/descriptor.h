/* The descriptor of an operation. Lua, YAML, the reference and the editor stubs all derive from it.
 *
 *     static void lower_scale(np_builder *b, np_call *call)
 *     {
 *         np_yield(call, np_mul(b, np_operand(call, "x"), np_number(b, np_float(call, "by"))));
 *     }
 *
 *     {{"scale", "Multiplies by a fixed factor."}, lower_scale,
 *      NP_PARAMETERS(NP_OPERAND("x", "The values."), NP_FLOAT("by", "1", "The factor."))}
 */
#ifndef NP_GRAPH_DESCRIPTOR_H
#define NP_GRAPH_DESCRIPTOR_H

#include "ir/builder.h"
#include <neap/operation.h>

typedef struct np_call np_call;

typedef struct np_op {
    neap_operation about;
    void (*lower)(np_builder *b, np_call *call);
    const neap_parameter *parameters; /* in the order of their positions; ended by a NULL name */
    int variant;                      /* tells apart operations that share a lowering */

    /* Beside f32 tensors, a scalar literal gives the same bits as an f32 scalar would. An immediate
     * call then reuses one plan for every such number. */
    bool plain_literals;

    bool keeps_state; /* see ir/state.h */

    neap_context *owner; /* of one of the host's operations, which lives as long; otherwise NULL */
} np_op;

#define NP_MAX_PARAMETERS 24

/* Where a default goes. Otherwise it is text: "2", "1e-5", "true", "f32", "reflect", "[1, 1]". */
#define NP_REQUIRED NULL
#define NP_OPTIONAL ""

/* clang-format off */
#define NP_PARAMETERS(...) (const neap_parameter[]){__VA_ARGS__, {0}}
#define NP_OPERAND(name, help) {name, NEAP_OPERAND, NP_REQUIRED, NULL, help}
#define NP_OPERAND_OR(name, fallback, help) {name, NEAP_OPERAND, fallback, NULL, help}
#define NP_OPERANDS(name, help) {name, NEAP_OPERANDS, NP_REQUIRED, NULL, help}
#define NP_BOOL(name, fallback, help) {name, NEAP_ATTRIBUTE_BOOL, fallback, NULL, help}
#define NP_INT(name, fallback, help) {name, NEAP_ATTRIBUTE_INT, fallback, NULL, help}
#define NP_FLOAT(name, fallback, help) {name, NEAP_ATTRIBUTE_FLOAT, fallback, NULL, help}
#define NP_INTS(name, fallback, help) {name, NEAP_ATTRIBUTE_INTS, fallback, NULL, help}
#define NP_FLOATS(name, fallback, help) {name, NEAP_ATTRIBUTE_FLOATS, fallback, NULL, help}
#define NP_TYPE(name, fallback, help) {name, NEAP_ATTRIBUTE_TYPE, fallback, NULL, help}
#define NP_TEXT(name, fallback, help) {name, NEAP_ATTRIBUTE_TEXT, fallback, NULL, help}
#define NP_SLICE(name, fallback, help) {name, NEAP_ATTRIBUTE_SLICE, fallback, NULL, help}
#define NP_CHOICE(name, choices, fallback, help) {name, NEAP_ATTRIBUTE_CHOICE, fallback, choices, help}
#define NP_CHOICES(name, choices, fallback, help) {name, NEAP_ATTRIBUTE_CHOICES, fallback, choices, help}
/* clang-format on */

#endif
