#include "advice/trial.h"

enum { MOST_ROUNDS = 5, MOST_PIECES = 2, ROUND_NS = 3000000, ENOUGH_NS = 100000000 };

double np_step_us(const neap_context *context, const np_step *step)
{
    enum { CYCLES_PER_US = 3000 };
    /* Time relative to AVX2, in which steps count their cycles. */
    static const double slowness[NK_ISA_COUNT] = {8, 1, 0.7, 2};
    return step->cycles * slowness[context->isa] / CYCLES_PER_US / step->threads;
}

/* The first call is not timed, since it brings back what the other piece pushed out of the caches.
 */
static double time_round(const np_timed *piece)
{
    piece->work(piece->argument);
    int64_t start = np_clock(), elapsed = 0, calls = 0;
    while (elapsed < ROUND_NS) {
        for (int64_t more = calls / 2 + 1; more > 0; more--, calls++) {
            piece->work(piece->argument);
        }
        elapsed = np_clock() - start;
    }
    return (double)elapsed / 1000 / (double)calls;
}

static void insert_in_order(double *times, int count, double time)
{
    for (; count > 0 && times[count - 1] > time; count--) {
        times[count] = times[count - 1];
    }
    times[count] = time;
}

void np_time(const np_adviser *a, np_timed *pieces, int count)
{
    double times[MOST_PIECES][MOST_ROUNDS];
    int64_t until = np_least(np_clock() + ENOUGH_NS, a->measures_until);
    int rounds = 0;
    do {
        for (int i = 0; i < count; i++) {
            insert_in_order(times[i], rounds, time_round(&pieces[i]));
        }
    } while (++rounds < MOST_ROUNDS && np_clock() < until);
    /* Other programs only ever add time, so the typical one is below the middle. */
    for (int i = 0; i < count; i++) {
        pieces[i].us = times[i][(rounds - 1) / 3];
    }
}
