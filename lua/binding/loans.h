/* Tensors whose memory the host can take back.
 * The objects that share such a tensor own the loan, and only the loan owns the tensor. */
#ifndef NPL_LOANS_H
#define NPL_LOANS_H

#include "object.h"

struct npl_loan {
    npl_link link;
    neap_tensor *tensor; /* NULL once detached */
    size_t objects;
    uint64_t serial; /* of its first slot */
};

/* Pushes an object for the tensor. */
void npl_push_loan(lua_State *L, npl_module *m, neap_tensor *tensor);

/* Gives an empty object the memory of an open tensor, whether lent or not. */
void npl_share_tensor(lua_State *L, npl_module *m, npl_object *object, const npl_object *source);

/* Whether the engine call in progress, if there is one, may be using the tensor. */
bool npl_is_loan_in_use(const npl_module *m, const neap_tensor *tensor);

void npl_end_loans(npl_module *m, const neap_tensor *tensor);
void npl_release_loan(npl_loan *loan);

#endif
