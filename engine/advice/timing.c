#include "advice/trial.h"

enum {
    LEAST_ROUNDS = 3,
    MOST_ROUNDS = 5,
    MOST_PIECES = 2,
    BATCH_NS = 500000,
    ROUND_NS = 3000000,
    ENOUGH_NS = 100000000
};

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
    int64_t start = np_clock();
    piece->work(piece->argument);
    int64_t now = np_clock(), calls = BATCH_NS / (now - start + 1) + 1, least = INT64_MAX;
    int batches = 0;
    for (start = now; now - start < ROUND_NS; batches++) {
        int64_t begun = now;
        for (int64_t call = 0; call < calls; call++) {
            piece->work(piece->argument);
        }
        now = np_clock();
        least = np_least(least, now - begun);
    }
    return (piece->is_shared ? (double)(now - start) / batches : (double)least) / 1000 /
           (double)calls;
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
    int64_t enough = np_clock() + ENOUGH_NS;
    int rounds = 0;
    do {
        for (int i = 0; i < count; i++) {
            insert_in_order(times[i], rounds, time_round(&pieces[i]));
        }
    } while (++rounds < MOST_ROUNDS && np_clock() < a->measures_until &&
             (rounds < LEAST_ROUNDS || np_clock() < enough));
    /* Other programs only ever add time, so the typical one is below the middle. */
    for (int i = 0; i < count; i++) {
        pieces[i].us = times[i][(rounds - 1) / 3];
    }
}
