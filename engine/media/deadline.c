#define _POSIX_C_SOURCE 200809L
#include "deadline.h"

#include <time.h>

static double seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double np_media_deadline(const neap_context *context)
{
    double limit_ms = context ? neap_context_describe(context)->time_limit_ms : 0;
    return limit_ms > 0 ? seconds() + limit_ms * 1e-3 : 0;
}

neap_status np_media_check_time(double deadline, const char *path, neap_error *error)
{
    if (deadline == 0 || seconds() < deadline) {
        return NEAP_OK;
    }
    return neap_error_set(error, NEAP_ERROR_LIMIT, &(neap_site){path},
                          "decoding the file passes the time limit (time_limit_ms)");
}
