/* replanned and over_budget: their costs are times that runs took. */
#include "advice/adviser.h"

#include <inttypes.h>

enum { LEAST_REPLANS = 3, RUNS_THAT_REPAY_A_PLAN = 100 };

bool np_range_would_help(const np_subject *subject, size_t input)
{
    const np_port_facts *inputs = subject->facts->ports[NEAP_INPUTS];
    for (const np_plan *plan = subject->plans; plan; plan = plan->next) {
        for (size_t i = 0; i < plan->ties.count; i++) {
            if (!plan->ties.items[i].is_param) {
                return false;
            }
        }
    }
    return !inputs[input].changed_kind && !np_spec_equal(&inputs[input].least, &inputs[input].most);
}

static bool is_lua_name(const char *name)
{
    static const char keywords[] = "and|break|do|else|elseif|end|false|for|function|goto|if|in|"
                                   "local|nil|not|or|repeat|return|then|true|until|while";
    for (const char *c = name; *c; c++) {
        if (*c != '_' && (np_lower(*c) < 'a' || np_lower(*c) > 'z') &&
            (c == name || !np_is_digit(*c))) {
            return false;
        }
    }
    return np_word_index(keywords, name) < 0;
}

/* The user pastes it into a script, where any name must stay a string. */
static void add_lua_key(np_text *text, const char *name)
{
    if (is_lua_name(name)) {
        np_text_print(text, "%s", name);
        return;
    }
    np_text_print(text, "[\"");
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        np_text_print(text, *c < ' ' ? "\\%03d" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    }
    np_text_print(text, "\"]");
}

static const char *range_words(np_adviser *a)
{
    const np_port_list *inputs = &a->recipe->ports[NEAP_INPUTS];
    np_text text = {.region = &a->work};
    for (size_t i = 0; i < inputs->count; i++) {
        const np_port_facts *own = &a->facts->ports[NEAP_INPUTS][i];
        np_text_print(&text, "%s", i ? ", " : "");
        add_lua_key(&text, inputs->items[i]->name);
        np_text_print(&text, " = {");
        for (int axis = 0; axis < own->most.rank; axis++) {
            int64_t least = own->least.shape[axis], most = own->most.shape[axis];
            np_text_print(&text, "%s", axis ? ", " : " ");
            if (least == most) {
                np_text_print(&text, "%" PRId64, most);
            } else {
                np_text_print(&text, "{ min = %" PRId64 ", max = %" PRId64 " }", least, most);
            }
        }
        np_text_print(&text, " }");
    }
    return text.chars;
}

static const char *replanned_fix(np_adviser *a, const neap_port *port, bool by_value, bool by_range)
{
    if (by_range) {
        return NP_WORDS(a,
                        "prepare the range that was seen, or a wider one, once before the loop: "
                        "p:prepare({ %s })",
                        range_words(a));
    }
    if (by_value) {
        return NP_WORDS(a,
                        "'%s' decides a shape or an attribute, so each value needs a plan of its "
                        "own: round it to at most %zu different values",
                        port->name, a->recipe->context->limits.plans);
    }
    return NP_WORDS(a, "give '%s' one type and rank and a few shapes, padding it if need be",
                    port->name);
}

static void replanned(np_adviser *a, neap_port_kind kind, size_t index)
{
    const neap_port *port = a->recipe->ports[kind].items[index];
    const np_port_facts *own = &a->facts->ports[kind][index];
    uint64_t count = own->replans.count, runs = a->runs > count ? a->runs : count;
    if (count < LEAST_REPLANS || count * RUNS_THAT_REPAY_A_PLAN < runs) {
        return;
    }
    bool by_range = !own->by_value && np_range_would_help(&a->subject, index);
    const char *message =
        NP_WORDS(a, "a new %s of '%s' made %" PRIu64 " of %" PRIu64 " runs plan again",
                 own->by_value ? "value" : "shape", port->name, count, runs);
    np_report(a, (np_finding){NP_CODE_REPLANNED, &port->site, message,
                              replanned_fix(a, port, own->by_value, by_range),
                              (double)own->replan_ns / 1000 / (double)runs, count, by_range});
}

void np_advise_on_plans(np_adviser *a)
{
    for (neap_port_kind kind = NEAP_INPUTS; kind <= NEAP_PARAMS; kind++) {
        for (size_t i = 0; i < a->recipe->ports[kind].count; i++) {
            replanned(a, kind, i);
        }
    }
}

static const char *time_words(np_adviser *a, int64_t ns)
{
    return np_time_text(&a->work, (double)ns / 1000);
}

static const char *step_words(np_adviser *a, const np_origin *origin)
{
    const neap_site *site = &origin->site;
    const char *name = site->node ? NP_WORDS(a, "'%s'", site->node) : origin->operation;
    return site->line ? NP_WORDS(a, "%s (line %d)", name, site->line) : name;
}

static const char *overrun_words(np_adviser *a, const np_overruns *over)
{
    np_text text = {.region = &a->work};
    np_text_print(&text,
                  "%" PRIu64 " of %" PRIu64 " runs passed the budget of %s; the latest took %s",
                  over->tally.count, a->runs, np_time_text(&a->work, a->subject.budget_ms * 1000),
                  time_words(a, over->ns));
    const char *joint = ": ";
    if (over->planned) {
        np_text_print(&text, ": %s in planning", time_words(a, over->setup_ns));
        joint = ", ";
    }
    for (int i = 0; i < NP_SLOWEST_STEPS && over->slowest[i].ns > 0; i++, joint = ", ") {
        np_text_print(&text, "%s%s in %s", joint, time_words(a, over->slowest[i].ns),
                      step_words(a, &over->slowest[i].origin));
    }
    return text.chars;
}

static const char *overrun_fix(np_adviser *a, const np_overruns *over)
{
    if (over->planned && (double)(over->ns - over->setup_ns) <= a->subject.budget_ms * 1e6) {
        return "it would have fitted without the planning, so call p:prepare() with the inputs' "
               "shapes beforehand";
    }
    return NP_WORDS(a,
                    "follow any other advisory first; then give %s less data, or spread the run "
                    "over several frames with p:begin() and job:step(ms)",
                    over->slowest[0].ns ? step_words(a, &over->slowest[0].origin) : "the graph");
}

void np_advise_on_budget(np_adviser *a)
{
    const np_overruns *over = &a->facts->overruns;
    if (over->tally.count > 0) {
        const neap_site *site =
            over->slowest[0].ns ? &over->slowest[0].origin.site : np_main_site(a);
        np_report(
            a, (np_finding){NP_CODE_OVER_BUDGET, site, overrun_words(a, over), overrun_fix(a, over),
                            (double)over->excess_ns / 1000 / (double)a->runs, over->tally.count});
    }
}
