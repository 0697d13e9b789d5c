/* Graphs from YAML text and files. They live in op_context(), and the caller releases them. */
#ifndef TESTS_SUPPORT_YAML_GRAPHS_H
#define TESTS_SUPPORT_YAML_GRAPHS_H

#include "support/ops.h"
#include "support/scratch.h"

/* The text is called "t.yaml". */
neap_graph *yaml_graph(const char *text);
neap_graph *loaded_graph(const char *path);
const char *save_text(const char *path, const char *text);

/* Gives the first outputs. */
#define RUN(graph, ...) run_graph(graph, ITEMS(neap_arg, __VA_ARGS__))
op_results run_graph(neap_graph *graph, const neap_arg *inputs, size_t count);

/* The first output of a graph with at most one input, which is then released. */
neap_arg result_of(neap_graph *graph, neap_arg input);

/* Checks the code and place of the first problem, its words, and that there is no other. */
#define assert_refused(text, code, line, column, words) \
    check_refused(text, code, line, column, words, __FILE__, __LINE__)
void check_refused(const char *text, neap_status code, int line, int column, const char *words,
                   const char *file, int test_line);

/* Loads text that must fail, in a context with these limits, which may be NULL. */
const neap_error *refusal_of(const char *text, const neap_limits *limits);

/* Text that grows. Begin with {0}, and free `chars`. */
typedef struct long_text {
    char *chars;
    size_t length, capacity;
} long_text;

void append(long_text *text, const char *format, ...) NEAP_PRINTF(2, 3);

#endif
