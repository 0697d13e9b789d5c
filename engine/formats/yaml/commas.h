/* Between brackets, a decimal comma makes two whole numbers of one. Only spacing gives it away. */
#ifndef NP_FORMATS_YAML_COMMAS_H
#define NP_FORMATS_YAML_COMMAS_H

#include "formats/yaml/document.h"

/* Words to append to a problem on a line that seems to have a decimal comma; or "". */
const char *np_yaml_comma_hint(np_yaml_file *file, const char *source, int line);

/* For a list such as [0,5, 1,25], where no shape or type says how it is meant. It may well be
 * two pairs, so it still loads. */
void np_yaml_warn_of_commas(np_yaml_file *file, const np_yaml *numbers);

#endif
