/* The limits that Linux control groups, of version 1 or 2, put on this process. */
#ifndef NP_BASE_CONTAINER_H
#define NP_BASE_CONTAINER_H

#include <stdint.h>

/* INT64_MAX where there is no limit. */
typedef struct np_container_limits {
    int64_t cores; /* the quota, rounded up */
    int64_t memory_bytes;
} np_container_limits;

/* `root` goes in front of /proc and /sys, and is "" for the real ones. */
np_container_limits np_container_read(const char *root);

#endif
