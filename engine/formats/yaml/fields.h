/* Reads the parts of a document as what their place expects. */
#ifndef NP_FORMATS_YAML_FIELDS_H
#define NP_FORMATS_YAML_FIELDS_H

#include "formats/yaml/document.h"

#define NP_YAML_MAX_FIELDS 12

/* Also true of NULL, which stands for a key that is absent. */
bool np_yaml_is_null(const np_yaml *node);

/* `what` completes "expected ...". */
_Noreturn void np_yaml_unexpected(np_yaml_file *file, const np_yaml *node, const char *what);
const char *np_yaml_text(np_yaml_file *file, const np_yaml *node, const char *what);
neap_type np_yaml_type(np_yaml_file *file, const np_yaml *node);

/* Finds the values of reserved keys, which match in any letter case. `keys` ends with NULL, and
 * `values` has a place for each. Reports any other key, unless it begins with "x-". */
void np_yaml_fields(np_yaml_file *file, const np_yaml *mapping, const char *const *keys,
                    const np_yaml **values);

/* The value of one reserved key, or NULL. */
const np_yaml *np_yaml_field(const np_yaml *mapping, const char *key);

bool np_yaml_is_extension(const np_yaml *key);

/* Reports a key that repeats an earlier one, unless a merge brought it. */
void np_yaml_report_repeat(np_yaml_file *file, const np_yaml_pair *pair, const np_yaml *earlier);

#endif
