/* Each advisory's estimated saving beside the one that its fix brings.
 * usage: neap_estimates [CODE|overhead ...] */
#include "estimates.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ATTEMPTS = 3, ROUNDS = 5, ROUND_US = 5000, WARM_RUNS = 9 };

/* A saving below this share of the run, or this time, cannot be told from noise. Two such agree. */
#define NOISE 0.05
#define NOISE_US 0.1

static double time_round(loop *l)
{
    int batch = l->way.changes_shape ? SHAPES : l->way.held_outputs + !l->way.held_outputs;
    int64_t runs = 0;
    for (int i = 0; i < batch; i++) {
        loop_run(l);
    }
    double start = now_us();
    do {
        for (int64_t more = (runs / batch / 2 + 1) * batch; more > 0; more--, runs++) {
            loop_run(l);
        }
    } while (now_us() - start < ROUND_US);
    return (now_us() - start) / (double)runs;
}

static double median(double *times, size_t count)
{
    sort_times(times, count);
    return times[count / 2];
}

/* Negative if the code is not raised. */
static double estimate(const loop *l, const char *code)
{
    neap_error error;
    neap_advisories *list = NULL;
    check(neap_pipeline_advisories(l->pipeline, &list, &error), &error);
    double total = -1;
    const neap_advisory *advisory;
    for (size_t i = 0; (advisory = neap_advisories_at(list, i)); i++) {
        if (strcmp(advisory->code, code) == 0) {
            total = (total < 0 ? 0 : total) + advisory->cost_us;
        }
    }
    neap_advisories_release(list);
    return total;
}

static bool print_row(const estimate_case *c, int64_t size, double run_us, double estimated,
                      double measured)
{
    printf("%-17s %-21s %9lld %10.2f ", c->code, c->name, (long long)size, run_us);
    if (estimated < 0) {
        printf("not raised on this machine\n");
        return true;
    }
    bool agrees = estimated <= 2 * measured && measured <= 2 * estimated;
    double noise_us = NOISE * run_us > NOISE_US ? NOISE * run_us : NOISE_US;
    bool is_noise = !agrees && estimated < noise_us && measured < noise_us;
    printf("%10.2f %10.2f ", estimated, measured);
    if (is_noise) {
        printf("both within noise\n");
    } else {
        printf("%6.2f%s\n", estimated / measured, agrees ? "" : "  OFF");
    }
    return agrees || is_noise;
}

/* Gives the time of a slow run. */
static double attempt(const estimate_case *c, int64_t size, double *estimated, double *measured)
{
    static loop slow, mended;
    habits way = c->mended;
    way.graph = way.graph ? way.graph : c->slow.graph;
    loop_open(&mended, way, size, 0);
    loop_open(&slow, c->slow, size, c->slow.has_budget ? time_round(&mended) / 1000 : 0);
    for (int i = 0; i < WARM_RUNS; i++) {
        loop_run(&slow);
    }
    double before[ROUNDS], saved[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        before[round] = time_round(&slow);
        saved[round] = before[round] - time_round(&mended);
    }
    *estimated = estimate(&slow, c->code);
    *measured = median(saved, ROUNDS);
    loop_close(&slow);
    loop_close(&mended);
    return median(before, ROUNDS);
}

/* Each attempt has new pipelines and buffers, since where those lie changes a time too. */
static bool compare(const estimate_case *c, int64_t size)
{
    double run_us[ATTEMPTS], estimated[ATTEMPTS], measured[ATTEMPTS];
    for (int i = 0; i < ATTEMPTS; i++) {
        run_us[i] = attempt(c, size, &estimated[i], &measured[i]);
    }
    return print_row(c, size, median(run_us, ATTEMPTS), median(estimated, ATTEMPTS),
                     median(measured, ATTEMPTS));
}

int main(int argc, char **argv)
{
    bool passes = true;
    printf("%-17s %-21s %9s %10s %10s %10s %6s\n", "code", "case", "size", "run us", "estimated",
           "measured", "ratio");
    for (const estimate_case *c = estimate_cases; c->code; c++) {
        for (int i = 0; is_chosen(c->code, argc, argv) && i < MOST_SIZES && c->sizes[i]; i++) {
            passes = compare(c, c->sizes[i]) && passes;
            (void)fflush(stdout);
        }
    }
    if (is_chosen("overhead", argc, argv)) {
        passes = show_overhead() && passes;
    }
    return !passes;
}
