/* A count of a document's values that takes a small part of the time that parsing them would. */
#ifndef NP_FORMATS_YAML_CENSUS_H
#define NP_FORMATS_YAML_CENSUS_H

#include <stddef.h>

/* A place in terminated UTF-8 by which there are certainly more than `limit` values, or NULL. It
 * counts too few wherever it is unsure, and expands no alias, so the parser must count again. */
const char *np_yaml_past_values(const char *text, size_t limit);

#endif
