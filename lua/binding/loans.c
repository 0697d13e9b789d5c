#include "loans.h"
#include "collector.h"
#include "errors.h"

static void adopt_loan(lua_State *L, npl_module *m, npl_object *object, npl_loan *loan)
{
    loan->objects++;
    npl_adopt_as(L, m, object, NPL_LOAN, loan, npl_tensor_weight(loan->tensor));
    object->handle = loan->tensor;
    object->loan = loan;
}

void npl_push_loan(lua_State *L, npl_module *m, neap_tensor *tensor)
{
    npl_object *object = npl_new(L, m, NPL_TENSOR);
    neap_error error;
    void *memory;
    npl_try(L, neap_allocate(m->context, sizeof(npl_loan), &memory, &error), &error);
    npl_loan *loan = memory;
    *loan = (npl_loan){.tensor = neap_tensor_retain(tensor), .serial = m->serial};
    npl_link_insert(&m->loans, &loan->link);
    adopt_loan(L, m, object, loan);
}

void npl_share_tensor(lua_State *L, npl_module *m, npl_object *object, const npl_object *source)
{
    if (source->loan) {
        adopt_loan(L, m, object, source->loan);
    } else {
        npl_adopt_tensor(L, m, object, neap_tensor_retain(source->handle));
    }
}

bool npl_is_loan_in_use(const npl_module *m, const neap_tensor *tensor)
{
    for (const npl_link *link = m->loans.next; link != &m->loans; link = link->next) {
        const npl_loan *loan = (const npl_loan *)link;
        if (loan->tensor == tensor && loan->serial < m->call_serial) {
            return true;
        }
    }
    return false;
}

static void end_loan(npl_loan *loan)
{
    if (loan->tensor) {
        npl_link_remove(&loan->link);
        neap_tensor_release(loan->tensor);
        loan->tensor = NULL;
    }
}

void npl_end_loans(npl_module *m, const neap_tensor *tensor)
{
    for (npl_link *link = m->loans.next, *next; link != &m->loans; link = next) {
        next = link->next;
        if (((npl_loan *)link)->tensor == tensor) {
            end_loan((npl_loan *)link);
        }
    }
}

void npl_release_loan(npl_loan *loan)
{
    if (--loan->objects == 0) {
        end_loan(loan);
        neap_free(loan);
    }
}
