/* Turns the facts that plans and runs recorded into advisories. */
#ifndef NP_ADVICE_ADVICE_H
#define NP_ADVICE_ADVICE_H

#include "compile/compile.h"
#include "runtime/facts.h"
#include <neap/advisory.h>

/* `plan` is the latest in use, or NULL. */
neap_status np_advise(const np_recipe *recipe, const np_facts *facts, const np_plan *plan,
                      neap_advisories **list, neap_error *error);

#endif
