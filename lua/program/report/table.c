/* The report as plain text. */
#include "report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 4, MOST_CHARACTERS = 400 };

static void put_legibly(FILE *file, const char *before, const char *text)
{
    char *clean = legible(text, MOST_CHARACTERS);
    put(file, "%s%s", before, clean);
    free(clean);
}

static char *format_count(uint64_t count, char text[AMOUNT_TEXT])
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    double amount = (double)count;
    int prefix = 0;
    for (; amount >= 999.5; prefix++) {
        amount /= 1e3;
    }
    (void)snprintf(text, AMOUNT_TEXT, "%.3g%s", amount, prefixes[prefix]);
    return text;
}

/* The parts of an expression come one after another, under one name. */
static void put_nodes(const neap_profile *profile, const neap_profile_step *step, FILE *file)
{
    const char *title = step_title(profile, step);
    put_legibly(file, "", title);
    const neap_profile_node *chief = neap_profile_node_at(profile, step->main_node);
    if (chief && chief->line > 0) {
        put(file, " (line %d)", chief->line);
    }
    size_t names = 1;
    const char *last = title;
    for (size_t i = 0; i < step->nodes.count; i++) {
        const char *name = node_title(neap_profile_node_at(profile, step->nodes.items[i]));
        if (strcmp(name, title) != 0 && strcmp(name, last) != 0 && ++names <= MOST_NAMES) {
            put_legibly(file, ", ", name);
        }
        last = name;
    }
    if (names > MOST_NAMES) {
        put(file, " and %zu more", names - MOST_NAMES);
    }
}

static void put_step(const neap_profile *profile, size_t index, FILE *file)
{
    const neap_profile_step *step = neap_profile_step_at(profile, index);
    char time[AMOUNT_TEXT];
    char bytes[AMOUNT_TEXT];
    char operations[AMOUNT_TEXT];
    put(file, "%4zu %9s %4.0f%%  %-12s %-6s %-3s %6s %6s %4.0f%% %-10s  ", index,
        format_time(step->time_us, time),
        profile->time_us > 0 ? 100 * step->time_us / profile->time_us : 0, step->kernel, step->isa,
        step->jit ? "JIT" : "", format_count(step->bytes, bytes),
        format_count(step->operations, operations), 100 * step->share, step->bound);
    put_nodes(profile, step, file);
    if (*step->slow) {
        put_legibly(file, "\n       generic kernel: ", step->slow);
    }
    if (*step->unfused) {
        put(file, "\n       apart from step %zu", step->neighbour);
        put_legibly(file, ": ", step->unfused);
    }
    put(file, "\n");
}

void write_table(const report *found, FILE *file)
{
    const neap_profile *profile = found->profile;
    put(file, "%4s %9s %5s  %-12s %-10s %6s %6s %-16s  %s\n", "step", "time", "run", "kernel",
        "isa", "bytes", "ops", " of the limit", "nodes");
    for (size_t i = 0; i < profile->step_count; i++) {
        put_step(profile, i, file);
    }
    char time[AMOUNT_TEXT];
    put(file, "%s in %zu step%s, on %d thread%s with %s, and an arena of %" PRIu64 " bytes\n",
        format_time(profile->time_us, time), profile->step_count,
        profile->step_count == 1 ? "" : "s", profile->threads, profile->threads == 1 ? "" : "s",
        profile->isa, profile->arena_bytes);
    bool any = false;
    for (size_t i = 0; i < found->source->inputs.count; i++) {
        if (found->made_up[i]) {
            put_legibly(file, any ? ", " : "made-up data stood in for ",
                        session_port(found->source, NEAP_INPUTS, i)->name);
            any = true;
        }
    }
    if (found->stand_in) {
        put(file, ", with %" PRId64 " for every open size", found->stand_in);
    }
    put(file, "%s", any ? "\n" : "");
}
