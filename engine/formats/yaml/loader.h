/* What the parts of the YAML loader share.
 *
 * A load has two passes over a file and the graphs that it uses. Reading turns each one's text into
 * a document, declares its names and parses its expressions, which also tells how large it will be.
 * Building then adds the nodes in the order of their dependencies. Both go on after a problem, and
 * leave out whatever depends on something broken. */
#ifndef NP_FORMATS_YAML_LOADER_H
#define NP_FORMATS_YAML_LOADER_H

#include "base/error.h"
#include "formats/yaml/source.h"
#include "graph/graph.h"

typedef struct np_yaml_file np_yaml_file;
typedef struct np_yaml_entry np_yaml_entry;

typedef struct np_yaml_load {
    neap_context *context;
    np_trap trap;
    np_region region;
    np_region scratch;
    neap_error error; /* the trap's */
    NP_LIST(struct np_yaml_problem) problems;
    size_t suggestions; /* their cost so far */
    size_t file_count;
    np_table files;         /* by their identity, or by the path that the host gets */
    np_table inline_graphs; /* by their mapping, which aliases share */
    np_table tensor_files;
    size_t idle_nodes; /* of graphs that nothing calls */
} np_yaml_load;

typedef enum np_yaml_term_kind {
    NP_TERM_LITERAL,
    NP_TERM_NAME,
    NP_TERM_LIST,
    NP_TERM_OPERATOR,
    NP_TERM_OPERATION,
    NP_TERM_GRAPH,
    NP_TERM_GRAPH_ARGUMENT, /* the graph itself, and not a call to it */
    NP_TERM_RESULT
} np_yaml_term_kind;

/* Expressions are kept in postfix order, so nothing recurses over a long one. */
typedef struct np_yaml_term {
    np_yaml_term_kind kind;
    np_yaml_place place;
    size_t count;        /* of the values before it that it replaces */
    const char *keyword; /* where its value is a named argument */
    union {
        neap_arg literal;
        np_yaml_entry *entry;
        bool is_operand; /* of a list: it stands for one tensor */
        const struct np_operator *sign;
        const neap_operation *operation; /* NULL if unknown */
        struct {
            const char *name;
            bool is_position;
        } result;
        np_yaml_file *graph;
    } as;
} np_yaml_term;

static inline bool np_term_has_graph(const np_yaml_term *term)
{
    return term->kind == NP_TERM_GRAPH || term->kind == NP_TERM_GRAPH_ARGUMENT;
}

/* What an expression gives. */
typedef struct np_yaml_result {
    neap_arg arg;
    neap_values values;         /* all of its node's */
    const np_yaml_term *source; /* the call that made it, or NULL */
    neap_arg number;            /* of a named literal, for arithmetic between literals */
} np_yaml_result;

typedef enum np_yaml_role {
    NP_ROLE_INPUT,
    NP_ROLE_DIMENSION,
    NP_ROLE_PARAM,
    NP_ROLE_CONSTANT,
    NP_ROLE_STATE,
    NP_ROLE_NODE,
    NP_ROLE_OUTPUT, /* this and the next have no place among the names */
    NP_ROLE_UPDATE  /* the `next` of the state of its name */
} np_yaml_role;

typedef enum np_yaml_state {
    NP_ENTRY_BROKEN,
    NP_ENTRY_PARSED,
    NP_ENTRY_WAITING, /* for the nodes that it reads */
    NP_ENTRY_BUILT
} np_yaml_state;

/* One of the user's names. */
struct np_yaml_entry {
    np_yaml_file *file;
    const char *name;
    np_yaml_role role;
    np_yaml_state state;
    np_yaml_place place;
    const struct np_yaml *definition;
    size_t first_term, end_term;
    size_t depth; /* while waiting, its place in the chain of those that wait */
    np_yaml_result result;
};

struct np_yaml_file {
    np_yaml_load *load;
    np_region *region;
    const char *path;   /* NULL for text without one */
    const char *label;  /* for messages */
    const char *source; /* its text, in UTF-8 */
    size_t index;
    np_yaml_file *user; /* the file that first named it */
    bool is_read, is_built, is_broken;
    bool is_counted; /* among a caller's nodes, or the idle ones */
    size_t depth;    /* of users above it */
    size_t height;   /* of graphs within it */
    size_t size;     /* its nodes, after expansion */

    neap_graph *graph;
    const char *node; /* the one being worked on, for messages */
    np_table names;
    NP_LIST(np_yaml_entry *) entries; /* with outputs and updates last */
    np_table graphs;
    NP_LIST(struct np_yaml_use) uses;
    NP_LIST(np_yaml_term) terms;
    const struct np_yaml *silence;
    np_table output_indices; /* once it is built */
};

/* An item of `graphs`. */
typedef struct np_yaml_use {
    const char *name;
    np_yaml_file *file;
} np_yaml_use;

neap_site np_yaml_site(const np_yaml_file *file, np_yaml_place place);

/* Both note a problem. Failing also leaves the innermost attempt. */
void np_yaml_report(np_yaml_file *file, np_yaml_place place, neap_status code, const char *format,
                    ...) NEAP_PRINTF(4, 5);
_Noreturn void np_yaml_fail(np_yaml_file *file, np_yaml_place place, neap_status code,
                            const char *format, ...) NEAP_PRINTF(4, 5);

/* For a call that was given the load's error, and reports at a place of its own or at none. */
void np_yaml_check(np_yaml_file *file, np_yaml_place place, neap_status status);

/* Runs `body`, and returns whether it met no problem. A limit or a lack of memory ends the load. */
bool np_yaml_attempt(np_yaml_file *file, np_yaml_place place, void (*body)(void *argument),
                     void *argument);

/* np_suggest() within a budget, so that many mistakes among many names take no quadratic time. */
bool np_yaml_suggest(np_yaml_file *file, np_suggestion *suggestion, const char *candidate);

/* Fills `error` with every problem, in the order of the files and their lines. */
neap_status np_yaml_summarize(np_yaml_load *load, neap_error *error);

/* Fails if this much YAML is too much. */
void np_yaml_check_size(np_yaml_file *file, uint64_t bytes);

/* Fails if the sum is more nodes than a graph may have. */
void np_yaml_check_nodes(np_yaml_file *file, np_yaml_place place, size_t count, size_t added);

/* The two passes over one file. */
void np_yaml_read(np_yaml_file *file, const void *text, size_t bytes);
void np_yaml_build(np_yaml_file *file);

/* The first pass, on a graph that is part of a document. */
void np_yaml_read_graph(np_yaml_file *file, const struct np_yaml *root);

/* Adds the nodes of an entry's terms, as the body of an attempt. All that they name is built. */
void np_yaml_evaluate(void *argument);

/* Carries out the key `silence`, once the nodes are there. */
void np_yaml_silence(np_yaml_file *file);

/* A path that `file` gives, which is relative to it. */
const char *np_yaml_path(np_yaml_file *file, const char *path);

/* Reads the graph at such a path, unless this load already has. */
np_yaml_file *np_yaml_include(np_yaml_file *file, np_yaml_place place, const char *path);

/* The same for a graph that is written out inside `file`. */
np_yaml_file *np_yaml_include_inline(np_yaml_file *file, np_yaml_place place,
                                     const struct np_yaml *root);

#endif
