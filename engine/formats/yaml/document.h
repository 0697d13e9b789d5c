/* A YAML document as a tree, with its aliases and merge keys resolved. Scalars stay text, because
 * what they mean depends on their place. */
#ifndef NP_FORMATS_YAML_DOCUMENT_H
#define NP_FORMATS_YAML_DOCUMENT_H

#include "formats/yaml/loader.h"

typedef enum np_yaml_kind { NP_YAML_SCALAR, NP_YAML_LIST, NP_YAML_MAPPING } np_yaml_kind;

typedef struct np_yaml_pair {
    const struct np_yaml *key; /* a scalar */
    const struct np_yaml *value;
    bool is_merged; /* these follow the mapping's own */
} np_yaml_pair;

typedef struct np_yaml {
    np_yaml_kind kind;
    char quote;  /* of a scalar: ', ", | for a block, or 0 */
    bool is_cut; /* YAML ended this scalar at a comma between its parentheses */
    np_yaml_cursor start;
    size_t count;
    union {
        const char *text;
        const struct np_yaml *const *items;
        const np_yaml_pair *pairs;
    } as;
} np_yaml;

/* NULL for a file that holds nothing. */
const np_yaml *np_yaml_document(np_yaml_file *file, const void *text, size_t bytes);

/* Completes a collection from its children, among which keys and values alternate. */
void np_yaml_collect(np_yaml_file *file, np_yaml *collection, np_yaml **children, size_t count,
                     bool is_flow);

struct yaml_parser_s;

/* Fails with libyaml's error, in its place and with its likely cause. */
_Noreturn void np_yaml_explain(np_yaml_file *file, const struct yaml_parser_s *parser,
                               const char *source);

#endif
