/* Between brackets, a decimal comma makes two whole numbers of one. Only spacing gives it away. */
#ifndef NP_FORMATS_YAML_COMMAS_H
#define NP_FORMATS_YAML_COMMAS_H

#include "formats/yaml/document.h"

/* Words to append to a problem on a line that seems to have a decimal comma; or "". */
const char *np_yaml_comma_hint(np_yaml_file *file, const char *source, int line);

/* Fails for a list such as [0,5, 1,25], where no shape or type says how it is meant. */
void np_yaml_refuse_commas(np_yaml_file *file, const np_yaml *numbers);

#endif
