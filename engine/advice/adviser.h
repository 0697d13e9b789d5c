/* What the rules work with. They raise on the trap of `work`. Whether a rule fires never depends on
 * a measured time, apart from the budget's; only its cost does. */
#ifndef NP_ADVICE_ADVISER_H
#define NP_ADVICE_ADVISER_H

#include "advice/advice.h"
#include "advice/list.h"

/* One of the graph's values, for the inputs in hand. */
typedef struct np_surveyed {
    bool is_needed;
    bool is_read; /* by a needed node */
    bool is_literal;
    neap_spec spec; /* without a type if that is unknown */
    int64_t count;
} np_surveyed;

typedef struct np_adviser {
    np_subject subject;
    const np_recipe *recipe;
    const np_facts *facts;
    uint64_t runs;
    bool only_new;
    np_region work;
    neap_advisories *list;
    int64_t measures_until; /* by np_clock() */

    /* The latest in use, or else one for guessed inputs. NULL if the graph refuses those. */
    const np_plan *plan;
    neap_spec *inputs;
    bool is_guessed;

    neap_value literal; /* its index is the last of `value_count` */
    size_t value_count;
    np_surveyed *values;      /* by their index; see np_survey() */
    np_table nodes;           /* by the address of their origin */
    np_silence_list silences; /* the graph's */
    np_table labels;
    bool has_labels;
} np_adviser;

typedef struct np_finding {
    np_code code;
    const neap_site *site;
    const char *message, *fix;
    double cost_us;
    uint64_t count;
    bool can_apply;
} np_finding;

/* False if it is silenced or was delivered. Ask before measuring. */
bool np_is_wanted(np_adviser *a, np_code code, const neap_site *site);

/* The costs of one code at one place add up, and the costliest finding gives the words. */
void np_report(np_adviser *a, np_finding finding);

/* Calls `measure`, unless it was called on `about` for the same graph, shapes and threads. */
double np_recall(np_adviser *a, double (*measure)(np_adviser *a, const void *about),
                 const void *about);

#define NP_WORDS(a, ...) np_region_print(&(a)->work, __VA_ARGS__)

/* survey.c */
void np_choose_plan(np_adviser *a);
const np_surveyed *np_survey(np_adviser *a);
const np_node *np_node_of(np_adviser *a, const np_origin *origin); /* may be NULL */

/* Tensors for the inputs whose values went into the plan, and NULL for the rest. */
neap_tensor **np_tied_inputs(const np_adviser *a, np_region *region);

/* The operands that were given, in order. One that is written in place, as a number or a list, has
 * the adviser's `literal` for its value. */
typedef struct np_operand_list {
    const neap_value **items;
    const neap_arg **args;
    size_t count;
} np_operand_list;
np_operand_list np_operands_of(np_adviser *a, const np_node *node);

/* Whether it is an operation with one of these names, which are separated by '|'. */
bool np_node_is(const np_node *node, const char *names);

/* Whether the inputs' sizes on this axis may differ. */
static inline bool np_axis_is_open(const neap_pattern *pattern, int axis)
{
    return pattern->rank == NEAP_ANY_RANK || pattern->shape[axis].name ||
           pattern->shape[axis].size == NEAP_ANY_SIZE;
}

/* Where to place what concerns the whole pipeline: at its costliest step. */
const neap_site *np_main_site(const np_adviser *a);

/* A model's nodes have no lines, and are not the user's to rewrite. */
static inline bool np_is_imported(const neap_site *site)
{
    return site->file && site->line == 0;
}

/* "the input 'x'", "'total' (line 4)" or "the result of sum", for an advisory at `from`. */
const char *np_value_words(np_adviser *a, const neap_value *value, const neap_site *from);

/* The rules, by the file that holds them. */
void np_advise_on_plans(np_adviser *a);
void np_advise_on_buffers(np_adviser *a);
void np_advise_on_weights(np_adviser *a);
void np_advise_on_fusion(np_adviser *a);
void np_advise_on_wide_types(np_adviser *a);
void np_advise_on_narrow_types(np_adviser *a);
void np_advise_on_settings(np_adviser *a);
void np_advise_on_denormals(np_adviser *a);
void np_advise_on_devices(np_adviser *a);
void np_advise_on_budget(np_adviser *a);

#endif
