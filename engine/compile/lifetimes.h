/* What the layout of the CPU's memory shares with that of the devices'. */
#ifndef NP_COMPILE_LIFETIMES_H
#define NP_COMPILE_LIFETIMES_H

#include "compile/planner.h"

typedef struct np_lifetime {
    np_touch first, last; /* step -1 while it is unused */
    bool placed, passed_on, released;
    int64_t offset;
    int uses;
} np_lifetime;

/* memory.c: gives the target's temporaries their offsets, and returns the size of its arena. */
int64_t np_lay_out(np_sink *sink, np_lifetime *lifetimes, int target);

/* device_memory.c: gives each buffer on a device its place, and the constants their elements. */
void np_plan_device_memory(np_plan *plan, np_sink *sink, np_lifetime *lifetimes);

#endif
