/* Prints one JSON value on one line. `key` is NULL outside an object. */
#ifndef PROGRAM_JSON_H
#define PROGRAM_JSON_H

#include <neap/neap.h>
#include <stdio.h>

typedef struct json {
    FILE *file;
    bool in_page; /* no spaces, and no '<' that could end a <script> */
    int depth;
    bool needs_comma;
} json;

/* `bracket` is one of "{[" and "}]". Closing the outermost ends the line. */
void json_open(json *out, const char *key, char bracket);
void json_close(json *out, char bracket);

/* NULL gives null, and a byte that is not UTF-8 gives U+FFFD. */
void json_text(json *out, const char *key, const char *text);
void json_bool(json *out, const char *key, bool value);
void json_integer(json *out, const char *key, int64_t value);

/* JSON has no NaN or infinities, so they become "nan", "inf" and "-inf". */
void json_number(json *out, const char *key, double value);

/* To three decimals, for what was measured. */
void json_rounded(json *out, const char *key, double value);

/* Nested lists, or one number for rank 0. */
void json_values(json *out, const char *key, const neap_tensor *tensor);

/* Adds the members "type" and "shape". */
void json_spec(json *out, const neap_spec *spec);

#endif
