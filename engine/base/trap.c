#include "base/trap.h"

#include "base/error.h"
#include "base/float_mode.h"

neap_status np_protect(np_trap *trap, void (*body)(void *argument), void *argument)
{
    jmp_buf exit;
    jmp_buf *const outer_exit = trap->exit;
    const neap_site *const outer_site = trap->site;
    const np_float_mode mode = np_float_mode_enter(false);
    trap->exit = &exit;
    if (setjmp(exit) == 0) {
        body(argument);
        trap->status = NEAP_OK;
    }
    trap->exit = outer_exit;
    trap->site = outer_site;
    np_float_mode_leave(mode);
    return trap->status;
}

static _Noreturn void leave(np_trap *trap, neap_status code)
{
    trap->status = code;
    longjmp(*trap->exit, 1);
}

void np_raise(np_trap *trap, neap_status code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    np_error_set_list(trap->error, code, trap->site, format, args);
    va_end(args);
    leave(trap, code);
}

void np_propagate(np_trap *trap, neap_status code)
{
    np_error_place(trap->error, trap->site);
    leave(trap, code);
}

void np_check_time(np_trap *trap)
{
    enum { TURNS_PER_LOOK = 64 };
    if (trap->turns % TURNS_PER_LOOK == 0 && np_deadline_passed(&trap->deadline)) {
        leave(trap, np_deadline_error(&trap->deadline, trap->site, trap->error));
    }
    trap->turns++;
}
