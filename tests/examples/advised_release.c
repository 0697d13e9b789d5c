/* Stands in for neap_pipeline_release() in the C examples. */
#include <neap/neap.h>
#include <stdio.h>

void advised_release(neap_pipeline *pipeline);

void advised_release(neap_pipeline *pipeline)
{
    neap_advisories *list = NULL;
    if (pipeline && neap_pipeline_advisories(pipeline, &list, NULL) == NEAP_OK) {
        size_t count = 0;
        for (const neap_advisory *advisory; (advisory = neap_advisories_at(list, count)); count++) {
            (void)fprintf(stderr, "%s\n", advisory->text);
        }
        (void)fprintf(stderr, "%zu advisories\n", count);
    }
    neap_advisories_release(list);
    neap_pipeline_release(pipeline);
}
