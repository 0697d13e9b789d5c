#include "runtime/partition.h"

#include "base/text.h"

const char *np_refusal_words(np_region *region, const np_verdict *verdict, const np_target *targets)
{
    np_text text = {region};
    for (int target = 1; target < NP_MAX_TARGETS; target++) {
        if (verdict->refusals[target]) {
            np_text_print(&text, "%s%s cannot run it: %s", text.length ? "; " : "",
                          targets[target].device->about.name, verdict->refusals[target]);
        }
    }
    return text.chars ? text.chars : "";
}
