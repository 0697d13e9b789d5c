/* As much strict JSON as the header of a .safetensors file needs. Errors raise on the region. */
#ifndef NP_FORMATS_JSON_H
#define NP_FORMATS_JSON_H

#include "base/text.h"

typedef struct np_json {
    np_region *region;
    const char *origin; /* where the byte numbers in errors count from */
    const char *at;
    const char *end;
} np_json;

/* Walk an object or an array: `for (size_t i = 0; (key = np_json_member(json, i)); i++)`, reading
 * one value in each turn. After the last, they give NULL or false. */
const char *np_json_member(np_json *json, size_t index);
bool np_json_element(np_json *json, size_t index);

/* Valid UTF-8 without a zero byte, in the region. */
const char *np_json_string(np_json *json);

/* A whole number that is not negative. */
int64_t np_json_count(np_json *json);

/* Checks and passes one value of any kind. */
void np_json_skip(np_json *json);

/* Checks that only white space is left. */
void np_json_finish(np_json *json);

/* Adds a quoted string, and returns false if `string` is not UTF-8. */
bool np_json_add_string(np_text *text, const char *string);

#endif
