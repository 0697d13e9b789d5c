/* The codes of advisories, and the places where a user has turned one off. */
#ifndef NP_GRAPH_SILENCE_H
#define NP_GRAPH_SILENCE_H

#include "base/table.h"

#define NP_ADVISORY_CODES(X)              \
    X(REPLANNED, replanned)               \
    X(WEIGHTS_REPACKED, weights_repacked) \
    X(COPIED_OPERAND, copied_operand)     \
    X(OUTPUT_ALLOCATED, output_allocated) \
    X(FUSION_BROKEN, fusion_broken)       \
    X(WIDE_TYPE, wide_type)               \
    X(NARROW_TYPE, narrow_type)           \
    X(SLOW_PATH, slow_path)               \
    X(THREAD_COUNT, thread_count)         \
    X(DENORMALS, denormals)               \
    X(DEVICE_FALLBACK, device_fallback)   \
    X(DEVICE_TRANSFER, device_transfer)   \
    X(EAGER_LOOP, eager_loop)             \
    X(ELEMENT_LOOP, element_loop)         \
    X(OVER_BUDGET, over_budget)

typedef enum np_code {
#define NP_ENUMERATE(code, name) NP_CODE_##code,
    NP_ADVISORY_CODES(NP_ENUMERATE)
#undef NP_ENUMERATE
        NP_CODE_COUNT
} np_code;

/* Matches in any letter case. Raises with a suggestion. */
np_code np_code_named(np_trap *trap, const char *name);

/* It holds everywhere without a `site.node`, or else for that name; or just at `site`. */
typedef struct np_silence {
    np_code code;
    bool is_exact;
    neap_site site;
} np_silence;

typedef struct np_silence_list {
    np_silence *items;
    size_t count, capacity;
    np_table positions; /* of those that np_silence_push() added */
    unsigned codes;     /* a bit for each that any of them has had */
    struct {
        np_table table; /* from each name that may be silenced to the latest node of that label */
        size_t nodes, outputs, labels; /* that it holds */
    } names;
} np_silence_list;

/* Adds it unless it is there. Its texts must last as long as the list. */
void np_silence_push(np_silence_list *silences, np_region *region, np_silence silence);

/* Keeps the first `count`, in a graph that has gone back to `node_count` nodes. */
void np_silences_take_back(np_silence_list *silences, size_t count, size_t node_count);

bool np_is_silenced(const np_silence_list *silences, np_code code, const neap_site *site);

struct np_node;
struct np_label;
struct neap_port;
struct neap_graph;

/* What a silence may name. */
typedef struct np_named_places {
    const struct np_node *const *nodes;
    size_t node_count;
    const struct neap_port *const *outputs;
    size_t output_count;
    const struct np_label *labels;
    size_t label_count;
} np_named_places;

/* Raises, on the region's trap, for an unknown code or node. `node` may be NULL. */
void np_silence_add(np_silence_list *silences, np_region *region, const np_named_places *places,
                    const char *code, const char *node);

/* The second gives the site with its node's label, if it has one, for a name. */
np_table np_index_labels(const struct np_label *labels, size_t count, np_region *region);
neap_site np_labelled_site(const np_table *labels, const neap_site *site);

/* Inside an edit: silences at `copy` what another graph, with these labels, silences at
 * `original`. */
void np_silence_inherit(struct neap_graph *graph, const struct neap_graph *other,
                        const np_table *labels, const neap_site *original, const neap_site *copy);

#endif
