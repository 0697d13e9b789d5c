/* Lua's os.clock() adds up the processor time of all threads, so it cannot time a run. */
#define _POSIX_C_SOURCE 200809L
#include "binding.h"
#include <time.h>

double npl_seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int read_clock(lua_State *L)
{
    lua_pushnumber(L, npl_seconds());
    return 1;
}

const luaL_Reg npl_clock_functions[] = {{"clock", read_clock}, {0}};
