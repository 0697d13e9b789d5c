/* The timeline in Chrome's trace event format, which Perfetto reads. */
#include "report.h"

#include <math.h>
#include <stdlib.h>

static void open_event(json *out, const char *phase, const char *name, int thread)
{
    json_open(out, NULL, '{');
    json_text(out, "ph", phase);
    json_text(out, "name", name);
    json_integer(out, "pid", 1);
    json_integer(out, "tid", thread + 1); /* viewers take 0 for the idle thread */
}

static void print_name(json *out, const char *what, int thread, const char *name)
{
    open_event(out, "M", what, thread);
    json_open(out, "args", '{');
    json_text(out, "name", name);
    json_close(out, '}');
    json_close(out, '}');
}

static void print_span(const neap_profile *profile, const neap_profile_span *span, json *out)
{
    const neap_profile_step *step = neap_profile_step_at(profile, span->step);
    open_event(out, "X", step_title(profile, step), span->thread);
    json_text(out, "cat", step->kernel);
    /* Both ends are rounded alike, so that neighbours never overlap. */
    json_rounded(out, "ts", span->start_us);
    json_rounded(out, "dur", (round(span->end_us * 1e3) - round(span->start_us * 1e3)) / 1e3);
    json_open(out, "args", '{');
    json_integer(out, "step", (int64_t)span->step);
    json_text(out, "isa", step->isa);
    json_integer(out, "tasks", span->tasks);
    json_open(out, "nodes", '[');
    for (size_t i = 0; i < step->nodes.count; i++) {
        json_text(out, NULL, node_title(neap_profile_node_at(profile, step->nodes.items[i])));
    }
    json_close(out, ']');
    const neap_profile_node *node = neap_profile_node_at(profile, step->main_node);
    if (node) {
        json_text(out, "file", node->file);
        json_integer(out, "line", node->line);
    }
    json_close(out, '}');
    json_close(out, '}');
}

void write_trace(const report *found, FILE *file)
{
    json out = {file};
    json_open(&out, NULL, '{');
    json_text(&out, "displayTimeUnit", "ns");
    json_open(&out, "traceEvents", '[');
    print_name(&out, "process_name", 0, found->source->args->subject);
    print_name(&out, "thread_name", 0, "caller");
    int last_named = 0;
    const neap_profile_span *span = NULL;
    for (size_t i = 0; (span = neap_profile_span_at(found->profile, i)); i++) {
        while (last_named < span->thread) {
            char *name = new_text("worker %d", ++last_named);
            print_name(&out, "thread_name", last_named, name);
            free(name);
        }
        print_span(found->profile, span, &out);
    }
    json_close(&out, ']');
    json_close(&out, '}');
}
