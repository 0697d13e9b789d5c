/* neap tune GRAPH */
#include "commands.h"
#include "duel.h"
#include "inputs.h"
#include "tuning.h"

#include <math.h>
#include <stdio.h>

/* Each field's default is challenged by these multiples of it, one field after another. */
enum { CANDIDATES = 4 };
static const double multiples[TUNING_FIELDS][CANDIDATES] = {
    [DEPTH_BYTES] = {0.5, 2, 0.25, 4},
    [BLOCK_BYTES] = {0.5, 2, 0.25, 4},
    [THREAD_CYCLES] = {0.25, 4, 0.0625, 16},
};

typedef struct search {
    neap_tuning best; /* 0 where the default stands */
    double default_us, ratio;
} search;

static bool tune_field(const session *self, int field, search *found, neap_error *error)
{
    neap_tuning defaults = *neap_context_tuning(self->context)->defaults;
    double seconds = self->args->seconds > 0 ? self->args->seconds : 10;
    for (int i = 0; i < CANDIDATES; i++) {
        duel match = {found->best, found->best, seconds / (TUNING_FIELDS * CANDIDATES)};
        size_t value = (size_t)((double)*tuning_field(&defaults, field) * multiples[field][i]);
        *tuning_field(&match.challenger, field) = value;
        if (!fight(self, &match, error)) {
            return false;
        }
        say("%-13s %8zu  %+5.1f%% time%s\n", tuning_name(field), value, (match.ratio - 1) * 100,
            match.won ? ", kept" : "");
        found->default_us = fmin(found->default_us, match.holder_us / found->ratio);
        if (match.won) {
            found->best = match.challenger;
            found->ratio *= match.ratio;
        }
    }
    return true;
}

static void report(const session *self, const search *found)
{
    neap_tuning_info info = *neap_context_tuning(self->context);
    neap_tuning values = found->best, defaults = *info.defaults;
    for (int field = 0; field < TUNING_FIELDS; field++) {
        size_t *value = tuning_field(&values, field);
        *value = *value ? *value : *tuning_field(&defaults, field);
    }
    if (self->args->json) {
        info.values = &values;
        info.loaded = true;
        json out = {stdout};
        json_open(&out, NULL, '{');
        print_tuning_json(&out, &info);
        json_rounded(&out, "default_us", found->default_us);
        json_rounded(&out, "tuned_us", found->default_us * found->ratio);
        json_close(&out, '}');
        return;
    }
    for (int field = 0; field < TUNING_FIELDS; field++) {
        size_t value = *tuning_field(&values, field);
        printf("%-14s %zu%s\n", tuning_name(field), value,
               value == *tuning_field(&defaults, field) ? " (the default)" : "");
    }
    printf("run            %.2f us, and %.2f us with the defaults\n",
           found->default_us * found->ratio, found->default_us);
    printf("saved          %s\n", info.path);
}

static bool tune_session(session *self, neap_error *error)
{
    const neap_tuning_info *before = neap_context_tuning(self->context);
    if (!before->path) {
        return fail(error, NULL, "there is no tuning file to save; name one with --tuning PATH");
    }
    search found = {{sizeof found.best}, INFINITY, 1};
    if (!read_first_inputs(self, error) || !require_inputs(self, error) ||
        !tune_field(self, DEPTH_BYTES, &found, error) ||
        !tune_field(self, BLOCK_BYTES, &found, error)) {
        return false;
    }
    /* One thread can learn nothing about splitting work, and keeps what is known. */
    if (neap_context_describe(self->context)->threads > 1) {
        if (!tune_field(self, THREAD_CYCLES, &found, error)) {
            return false;
        }
    } else if (before->values->thread_cycles != before->defaults->thread_cycles) {
        found.best.thread_cycles = before->values->thread_cycles;
    }
    if (neap_tuning_save(self->context, &found.best, error) != NEAP_OK) {
        return false;
    }
    report(self, &found);
    return true;
}

bool tune_graph(neap_context *context, const arguments *args, neap_error *error)
{
    return with_session(context, args, tune_session, error);
}
