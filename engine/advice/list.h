/* A list of advisories, the costliest first. */
#ifndef NP_ADVICE_LIST_H
#define NP_ADVICE_LIST_H

#include "base/table.h"
#include <neap/advisory.h>

struct neap_advisories {
    np_region region;
    NP_LIST(neap_advisory *) items;
    np_table places;
};

/* What tells one advisory from all others. */
const char *np_place_key(np_region *region, const char *code, const neap_site *site);

/* The advisory with this code and site, which is added with nothing else if it is new. This and the
 * next raise on the list's region. */
neap_advisory *np_list_place(neap_advisories *list, const char *code, const neap_site *site);

/* Works out the severities and texts, and sorts. */
void np_list_finish(neap_advisories *list);

/* "0.3 us", "12.5 ms". */
const char *np_time_text(np_region *region, double microseconds);

#endif
