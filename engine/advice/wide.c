/* wide_type, and the slow_path of a generic kernel. A cast mends both. */
#include "advice/trial.h"

#include <string.h>

/* Less is a clock or a total, arithmetic on shapes, or too little to matter. */
enum { LEAST_F64 = 2, LEAST_I64 = 2 * NP_MAX_CONTENTS, LEAST_GENERIC_CYCLES = 10000 };

static bool is_wide(neap_type type)
{
    return type == NEAP_F64 || type == NEAP_I64;
}

/* An operand that made a node wide, and the narrower tensor that it dragged along. */
typedef struct promotion {
    const neap_value *culprit, *victim;
} promotion;

static bool promotes(const np_node *node)
{
    return np_node_is(node,
                      "add|sub|mul|div|floor_div|trunc_div|mod|pow|min|max|clip|add_n|mean_n|"
                      "min_n|max_n|where|bitwise_and|bitwise_or|bitwise_xor|concat|stack|lerp|"
                      "smoothstep|remap|atan2|dot|cross|prelu|matmul|gemm|conv|"
                      "conv_transpose|filter2d|fir");
}

static promotion find_promotion(np_adviser *a, const np_node *node)
{
    const np_surveyed *values = np_survey(a), *result = &values[node->results.items[0]->index];
    promotion found = {0};
    if (!is_wide(result->spec.type) ||
        result->count < (result->spec.type == NEAP_F64 ? LEAST_F64 : LEAST_I64)) {
        return found;
    }
    np_operand_list operands = np_operands_of(a, node);
    for (size_t i = 0; i < operands.count; i++) {
        const np_surveyed *own = &values[operands.items[i]->index];
        if (own->is_literal || own->spec.type == NEAP_BOOL || !own->spec.type) {
            continue;
        }
        const neap_value **role =
            own->spec.type == result->spec.type ? &found.culprit : &found.victim;
        if (!*role || own->count > values[(*role)->index].count) {
            *role = operands.items[i];
        }
    }
    /* Where most of the data was wide already, that is what the user chose. */
    bool spreads = found.culprit && found.victim &&
                   !is_wide(values[found.victim->index].spec.type) &&
                   values[found.victim->index].count >= values[found.culprit->index].count;
    return spreads ? found : (promotion){0};
}

static neap_type narrower(neap_type type)
{
    return type == NEAP_F64 ? NEAP_F32 : NEAP_I32;
}

/* The narrowest cast that leaves a node with the kind of number that it had. */
static neap_type mending_type(np_adviser *a, promotion p)
{
    neap_type wide = a->values[p.culprit->index].spec.type;
    return wide == NEAP_I64 && a->values[p.victim->index].spec.type == NEAP_U32 ? NEAP_U32
                                                                                : narrower(wide);
}

static double promotion_us(np_adviser *a, const void *node)
{
    promotion p = find_promotion(a, node);
    neap_type *types = NP_NEW(&a->work, neap_type, a->value_count);
    if (p.culprit) {
        types[p.culprit->index] = mending_type(a, p);
    }
    np_recipe *narrow = np_variant(a);
    np_variant_cast(a, narrow, types);
    return np_try(a, &(np_trial){np_variant(a), narrow}).saved;
}

static const char *cast_words(np_adviser *a, const neap_value *value, neap_type type,
                              const neap_site *from)
{
    const char *what = np_value_words(a, value, from), *name = neap_type_name(type);
    const char *proviso = type == NEAP_F32 ? "7 digits are enough" : "its values fit";
    if (np_node_is(value->node, "cast")) {
        const neap_value *before = np_operands_of(a, value->node).items[0];
        if (a->values[before->index].spec.type == type) {
            return NP_WORDS(a, "use %s without the cast, if %s", np_value_words(a, before, from),
                            proviso);
        }
        return NP_WORDS(a, "cast %s to %s instead of %s, if %s", np_value_words(a, before, from),
                        name, neap_type_name(a->values[value->index].spec.type), proviso);
    }
    return value->node->op ? NP_WORDS(a, "cast %s to %s, if %s", what, name, proviso)
                           : NP_WORDS(a, "make %s %s, or cast it to %s before you use it, if %s",
                                      what, name, name, proviso);
}

static void report_promotion(np_adviser *a, const np_node *node, promotion p)
{
    const neap_site *site = &node->origin.site;
    if (!np_is_wanted(a, NP_CODE_WIDE_TYPE, site)) {
        return;
    }
    const char *wide = neap_type_name(a->values[p.culprit->index].spec.type);
    const char *message =
        NP_WORDS(a, "%s is %s, so %s widens its %s operand, and what follows computes in %s",
                 np_value_words(a, p.culprit, site), wide, node->origin.operation,
                 neap_type_name(a->values[p.victim->index].spec.type), wide);
    np_report(a, (np_finding){NP_CODE_WIDE_TYPE, site, message,
                              cast_words(a, p.culprit, mending_type(a, p), site),
                              a->plan ? np_recall(a, promotion_us, node) : 0, a->runs});
}

typedef struct spreading {
    bool *is_blamed; /* by value: an advisory has its width covered */
    bool reads_blamed;
} spreading;

static void note_blame(void *user, const neap_value *value)
{
    spreading *s = user;
    s->reads_blamed |= s->is_blamed[value->index];
}

static void wide_type(np_adviser *a)
{
    spreading s = {NP_NEW(&a->work, bool, a->value_count)};
    for (size_t i = 0; i < a->recipe->node_count; i++) {
        const np_node *node = a->recipe->nodes[i];
        bool is_suspect = !np_is_imported(&node->origin.site) && promotes(node);
        promotion p = is_suspect ? find_promotion(a, node) : (promotion){0};
        if (p.culprit && !s.is_blamed[p.culprit->index]) {
            report_promotion(a, node, p);
            s.is_blamed[p.culprit->index] = true;
        }
        s.reads_blamed = false;
        np_node_visit(node, note_blame, &s);
        for (size_t k = 0; s.reads_blamed && k < node->results.count; k++) {
            size_t index = node->results.items[k]->index;
            s.is_blamed[index] = is_wide(a->values[index].spec.type);
        }
    }
}

/* The operand that makes a node compute in f64, or NULL. */
static const neap_value *f64_operand(np_adviser *a, const np_node *node)
{
    np_operand_list operands = np_operands_of(a, node);
    for (size_t i = 0; i < operands.count; i++) {
        const np_surveyed *own = &np_survey(a)[operands.items[i]->index];
        if (own->spec.type == NEAP_F64 && !own->is_literal) {
            return operands.items[i];
        }
    }
    return NULL;
}

static bool brings_in_f64(np_adviser *a, const neap_value *value)
{
    return np_survey(a)[value->index].spec.type == NEAP_F64 &&
           (np_node_is(value->node, "cast") || !f64_operand(a, value->node));
}

/* Where the f64 that a node reads comes from, or NULL if it reads none. */
static const neap_value *f64_source(np_adviser *a, const np_node *node)
{
    const neap_value *source = f64_operand(a, node);
    while (source && !brings_in_f64(a, source)) {
        source = f64_operand(a, source->node);
    }
    return source;
}

static bool is_generic(const np_step *step, const void *about)
{
    (void)about;
    return step->generic && step->cycles >= LEAST_GENERIC_CYCLES;
}

static bool finds_indices(const np_step *step)
{
    return strstr(step->generic, "indices") != NULL;
}

static void cast_operands(np_adviser *a, const np_node *node, neap_type *types)
{
    np_operand_list operands = np_operands_of(a, node);
    for (size_t i = 0; i < operands.count; i++) {
        types[operands.items[i]->index] = NEAP_F32;
    }
}

/* One trial finds what all generic kernels together lose, since one cast may mend many. */
static double generic_us(np_adviser *a, const void *about)
{
    neap_type *types = NP_NEW(&a->work, neap_type, a->value_count);
    for (size_t i = 0; i < a->recipe->node_count; i++) {
        const np_node *node = a->recipe->nodes[i];
        for (size_t k = 0; k < node->results.count; k++) {
            const neap_value *value = node->results.items[k];
            types[value->index] = brings_in_f64(a, value) ? NEAP_F32 : NEAP_NO_TYPE;
        }
    }
    bool only_casts = true;
    for (const np_step *step = a->plan->steps; step < a->plan->steps + a->plan->step_count;
         step++) {
        const np_node *node = is_generic(step, about) ? np_node_of(a, step->origin) : NULL;
        only_casts = only_casts && !(node && finds_indices(step));
        if (node && !finds_indices(step) && !f64_operand(a, node)) {
            cast_operands(a, node, types);
        }
    }
    np_recipe *single = np_variant(a);
    np_variant_cast(a, single, types);
    np_outcome outcome = np_try(a, &(np_trial){np_variant(a), single, is_generic});
    return only_casts ? outcome.saved : outcome.selected;
}

static const char *generic_fix(np_adviser *a, const np_step *step)
{
    const np_node *node = np_node_of(a, step->origin);
    const neap_value *source = node ? f64_source(a, node) : NULL;
    if (finds_indices(step)) {
        return "use only the result y of max_pool, if you can do without its indices";
    }
    if (source) {
        return cast_words(a, source, NEAP_F32, &step->origin->site);
    }
    if (!node || np_node_is(node, "blocks") || strncmp(step->generic, "f64 maths", 9) == 0) {
        return "compute in f32 here instead of f64, if 7 digits are enough";
    }
    return NP_WORDS(a, "cast the operands of %s to f32, which is exact up to 16,777,216%s",
                    node->origin.operation,
                    np_node_is(node, "matmul|gemm") ? "; for 8-bit values there is matmul_integer"
                                                    : "");
}

static void generic_kernels(np_adviser *a)
{
    const np_step *end = a->plan->steps + a->plan->step_count;
    double cycles = 0;
    for (const np_step *step = a->plan->steps; step < end; step++) {
        cycles += is_generic(step, NULL) ? step->cycles : 0;
    }
    for (const np_step *step = a->plan->steps; step < end; step++) {
        const neap_site *site = &step->origin->site;
        if (is_generic(step, NULL) && np_is_wanted(a, NP_CODE_SLOW_PATH, site)) {
            np_report(
                a, (np_finding){NP_CODE_SLOW_PATH, site,
                                NP_WORDS(a, "a generic kernel takes one element at a time: %s",
                                         step->generic),
                                generic_fix(a, step),
                                np_recall(a, generic_us, NULL) * step->cycles / cycles, a->runs});
        }
    }
}

void np_advise_on_wide_types(np_adviser *a)
{
    wide_type(a);
    if (a->plan) {
        generic_kernels(a);
    }
}
