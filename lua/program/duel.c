#include "duel.h"

#include "params.h"

#include <math.h>

/* An equal challenger wins 10 rounds of 11 once in 170 duels, and must then have the margin too. */
enum { ROUNDS = 11, MOST_LOST = 1 };
static const double least_gain = 0.02;

/* A side is the session with another pipeline, in a context of its own. */
static bool open_side(session *side, const neap_tuning *tuning, neap_error *error)
{
    neap_context_options settings = side->args->context;
    settings.tuning = tuning;
    settings.tuning_file = "off";
    settings.device = "cpu"; /* the fields change nothing on another */
    neap_compile_options options = {sizeof options};
    bool succeeded =
        neap_context_create(&settings, &options.context, error) == NEAP_OK &&
        neap_pipeline_create(side->graph, &options, &side->pipeline, error) == NEAP_OK &&
        set_params(side, error) && session_run(side, error);
    neap_context_release(options.context);
    return succeeded;
}

/* The mean over a few runs at a time, at its least: disturbances only ever add. */
static bool time_turn(session *side, double seconds, double *best, neap_error *error)
{
    enum { STRETCHES = 8 };
    double now = clock_seconds();
    double end = now + seconds;
    *best = INFINITY;
    do {
        double start = now;
        int runs = 0;
        do {
            if (!session_run(side, error)) {
                return false;
            }
            runs++;
            now = clock_seconds();
        } while (now <= start + seconds / STRETCHES);
        *best = fmin(*best, (now - start) / runs);
    } while (now < end);
    return true;
}

static bool play_rounds(session sides[2], duel *match, neap_error *error)
{
    double held[ROUNDS], ratios[ROUNDS];
    int rounds = 0, lost = 0;
    for (; rounds < ROUNDS && lost <= MOST_LOST; rounds++) {
        double times[2];
        for (int turn = rounds; turn < rounds + 2; turn++) {
            if (!time_turn(&sides[turn % 2], match->seconds / (2 * ROUNDS), &times[turn % 2],
                           error)) {
                return false;
            }
        }
        held[rounds] = times[0];
        ratios[rounds] = times[1] / times[0];
        lost += times[1] >= times[0];
    }
    sort_numbers(held, (size_t)rounds);
    sort_numbers(ratios, (size_t)rounds);
    match->holder_us = held[rounds / 2] * 1e6;
    match->ratio = ratios[rounds / 2];
    match->won = lost <= MOST_LOST && match->ratio < 1 - least_gain;
    return true;
}

static bool play(const session *self, duel *match, int first, neap_error *error)
{
    const neap_tuning *tunings[2] = {&match->holder, &match->challenger};
    session sides[2] = {*self, *self};
    sides[0].pipeline = sides[1].pipeline = NULL;
    bool succeeded = open_side(&sides[first], tunings[first], error) &&
                     open_side(&sides[!first], tunings[!first], error) &&
                     play_rounds(sides, match, error);
    neap_pipeline_release(sides[0].pipeline);
    neap_pipeline_release(sides[1].pipeline);
    return succeeded;
}

/* Where a pipeline's memory happens to lie can be worth a few percent, so a win counts only if it
 * is repeated with the two made in the other order. */
bool fight(const session *self, duel *match, neap_error *error)
{
    return play(self, match, 0, error) && (!match->won || play(self, match, 1, error));
}
