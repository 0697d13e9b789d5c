#include "base/deadline.h"

#include "base/cpu.h"
#include "base/float_mode.h"
#include "base/text.h"

int64_t np_clock_after(double milliseconds)
{
    const double a_century = 3.2e12;
    np_float_mode mode = np_float_mode_enter(false);
    volatile int64_t span = (int64_t)((milliseconds < a_century ? milliseconds : a_century) * 1e6);
    np_float_mode_leave(mode);
    return np_clock() + span;
}

bool np_deadline_passed(const np_deadline *deadline)
{
    return deadline->at != 0 && np_clock() >= deadline->at;
}

neap_status np_deadline_error(const np_deadline *deadline, const neap_site *site, neap_error *error)
{
    char limit[NP_NUMBER_TEXT];
    return neap_error_set(error, NEAP_ERROR_LIMIT, site,
                          "the call passes the time limit of %s ms (time_limit_ms)",
                          np_format_float(deadline->limit_ms, NEAP_F64, limit));
}
