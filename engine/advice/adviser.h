/* What the rules work with. They raise on the region's trap. */
#ifndef NP_ADVICE_ADVISER_H
#define NP_ADVICE_ADVISER_H

#include "advice/advice.h"

typedef struct np_adviser {
    const np_recipe *recipe;
    const np_facts *facts;
    const np_plan *plan;
    np_region *region;
    neap_advisories *list;
    np_table places;
} np_adviser;

/* Takes the code, message, fix, cost and count from `advisory`. The same message at the same place
 * only adds its cost. */
void np_advisory_add(np_adviser *adviser, const neap_site *site, neap_advisory advisory);

void np_apply_rules(np_adviser *adviser);

#endif
