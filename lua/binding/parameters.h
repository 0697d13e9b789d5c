/* The parameters of an operation that a script defines. Their texts stay on the stack. */
#ifndef NPL_PARAMETERS_H
#define NPL_PARAMETERS_H

#include <lua.h>
#include <neap/plugin.h>

/* Both fill up to NEAP_MAX_PARAMETERS places, and return the count. */

/* From a list of names, and tables like those of neap.ops(). */
size_t npl_read_parameters(lua_State *L, int list, neap_parameter *parameters);

/* Operands with the names of the function's own parameters. All but the first are optional. */
size_t npl_infer_parameters(lua_State *L, int function, neap_parameter *parameters);

/* Replaces a list of words with their text between '|'. NULL for nil. */
const char *npl_optional_words(lua_State *L, int index, const char *what);

#endif
