/* A count of a document's parts that takes a small part of the time that parsing them would. */
#ifndef NP_FORMATS_YAML_CENSUS_H
#define NP_FORMATS_YAML_CENSUS_H

#include <stddef.h>

typedef struct np_yaml_counts {
    size_t values;
    size_t names; /* of the outermost graph, each of which is at least one node */
} np_yaml_counts;

/* A place in terminated UTF-8 by which one of the counts is certainly past its limit, or NULL. It
 * counts too few wherever it is unsure, and expands no alias, so the parser must count again. */
const char *np_yaml_census(const char *text, np_yaml_counts limits, np_yaml_counts *found);

#endif
