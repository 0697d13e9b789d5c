/* The step that looks for a NaN or an infinity. Its tasks run in order, so it finds the first. */
#include "ir/check.h"

#include "backends/cpu/primitives.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ELEMENTS_PER_TASK = NP_TASK_CYCLES / 4, POSITION_TEXT = 24 * NEAP_MAX_RANK };

typedef struct source {
    np_place finding, elements;
    neap_type type; /* of the elements; none if they are not at hand */
} source;

typedef struct check_state {
    np_check_details details;
    const np_origin *origin;
    neap_spec spec;
    int64_t count;
    np_place elements, finding;
    source *sources;
    int source_count;
} check_state;

static double element(const np_task *task, np_place place, neap_type type, int64_t at)
{
    return np_element_float((char *)np_address(task, place) + (size_t)at * neap_type_size(type),
                            type);
}

/* The finding of an operand that may have given this element an infinity, or NULL. */
static const np_check_finding *inherited(const check_state *s, const np_task *task, int64_t at)
{
    const np_check_finding *chosen = NULL;
    for (const source *from = s->sources; from < s->sources + s->source_count; from++) {
        const np_check_finding *finding = np_address(task, from->finding);
        if (finding->origin && (!chosen || finding->is_suspect) &&
            (!from->type || isinf(element(task, from->elements, from->type, at)))) {
            chosen = finding;
        }
    }
    return chosen;
}

static np_check_finding found_here(const check_state *s, double number, int64_t at)
{
    np_check_finding finding = {s->origin, s->details.infinity != NP_INFINITY_IS_MEANT, number,
                                s->spec.rank};
    for (int axis = s->spec.rank - 1; axis >= 0; at /= s->spec.shape[axis--]) {
        finding.position[axis] = at % s->spec.shape[axis];
    }
    return finding;
}

static const char *verb_of(const np_origin *origin)
{
    if (np_word_index("input|param|state", origin->operation) >= 0) {
        return "brought";
    }
    return strcmp(origin->operation, "constant") == 0 ? "holds" : "made";
}

static void describe_cause(np_text *text, const np_origin *origin)
{
    np_text_print(text, ", from an infinity that the %s", origin->operation);
    if (origin->site.node) {
        np_text_print(text, " '%.200s'", origin->site.node);
    }
    if (origin->site.line) {
        np_text_print(text, " on line %d", origin->site.line);
    }
    np_text_print(text, " %s", verb_of(origin));
}

static void fail(np_fault *fault, const np_check_finding *finding, const np_check_finding *cause)
{
    char words[2 * POSITION_TEXT + 512];
    np_text text = np_text_over(words, sizeof words);
    np_text_print(&text, "the %s %s %s", finding->origin->operation, verb_of(finding->origin),
                  isnan(finding->number) ? "a NaN"
                  : finding->number > 0  ? "an infinity"
                                         : "a negative infinity");
    for (int axis = 0; axis < finding->rank; axis++) {
        np_text_print(&text, "%s%" PRId64 "%s", axis ? ", " : " at [", finding->position[axis],
                      axis == finding->rank - 1 ? "]" : "");
    }
    if (cause) {
        describe_cause(&text, cause->origin);
    }
    fault->status = neap_error_set(fault->error, NEAP_ERROR_RANGE, &finding->origin->site,
                                   "check_finite: %s", words);
    fault->raised = true;
}

static void judge(const check_state *s, const np_task *task, int64_t at, np_check_finding *kept)
{
    const double number = element(task, s->elements, s->spec.type, at);
    const np_check_finding *cause = inherited(s, task, at);
    const np_check_finding finding = cause && !isnan(number) ? *cause : found_here(s, number, at);
    if (isnan(number) || (!cause && s->details.infinity == NP_INFINITY_FAILS) ||
        (s->details.is_output && finding.is_suspect)) {
        fail(task->fault, &finding, isnan(number) ? cause : NULL);
    } else if (!kept->origin || finding.is_suspect > kept->is_suspect) {
        *kept = finding;
    }
}

static void run_check(const void *state, const np_task *task)
{
    const check_state *s = state;
    np_check_finding *kept = np_address(task, s->finding);
    if (task->index == 0) {
        *kept = (np_check_finding){0};
    }
    const int64_t end = np_least((task->index + 1) * ELEMENTS_PER_TASK, s->count);
    for (int64_t at = task->index * ELEMENTS_PER_TASK; at < end && !task->fault->raised; at++) {
        at = np_first_not_finite(np_address(task, s->elements), s->spec.type, at, end);
        if (at < end) {
            judge(s, task, at, kept);
        }
    }
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *x = &stage->operands[NP_CHECKED];
    check_state *s = NP_NEW(sink->keep, check_state, 1);
    *s = (check_state){*(const np_check_details *)stage->details,
                       stage->origin,
                       {x->type, x->rank},
                       np_access_count(x)};
    memcpy(s->spec.shape, x->shape, (size_t)x->rank * sizeof *x->shape);
    s->elements = np_sink_read(sink, x);
    s->sources = NP_NEW(sink->keep, source, stage->operand_count - NP_CHECK_SOURCES);
    for (int i = NP_CHECK_SOURCES; i < stage->operand_count; i++) {
        const np_access *operand = &stage->operands[i];
        if (neap_type_is_float(operand->type)) {
            s->sources[s->source_count - 1].elements = np_sink_read(sink, operand);
            s->sources[s->source_count - 1].type = operand->type;
        } else {
            s->sources[s->source_count++].finding = np_sink_read(sink, operand);
        }
    }
    s->finding = np_sink_write(sink, &stage->result);
    np_sink_add(sink,
                &(np_step){run_check, s, np_most(np_ceil_div(s->count, ELEMENTS_PER_TASK), 1),
                           .ordered = true, .cycles = (double)s->count, .kernel = "check_finite"});
}

const np_cpu_primitive np_cpu_check = {compile};
