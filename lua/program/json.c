#include "json.h"

#include "common.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void print_string(const json *out, const char *text)
{
    put(out->file, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = character_bytes((const char *)at);
        if (length == 0 || *at < ' ' || (*at == '<' && out->in_page)) {
            put(out->file, "\\u%04x", length ? *at : 0xfffdU);
        } else {
            put(out->file, "%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", length,
                (const char *)at);
        }
        at += length ? length : 1;
    }
    put(out->file, "\"");
}

static void begin_value(json *out, const char *key)
{
    if (out->needs_comma) {
        put(out->file, out->in_page ? "," : ", ");
    }
    out->needs_comma = true;
    if (key) {
        print_string(out, key);
        put(out->file, out->in_page ? ":" : ": ");
    }
}

void json_open(json *out, const char *key, char bracket)
{
    begin_value(out, key);
    put(out->file, "%c", bracket);
    out->depth++;
    out->needs_comma = false;
}

void json_close(json *out, char bracket)
{
    put(out->file, "%c", bracket);
    out->needs_comma = true;
    if (--out->depth == 0) {
        put(out->file, "\n");
    }
}

void json_text(json *out, const char *key, const char *text)
{
    begin_value(out, key);
    if (text) {
        print_string(out, text);
    } else {
        put(out->file, "null");
    }
}

void json_bool(json *out, const char *key, bool value)
{
    begin_value(out, key);
    put(out->file, "%s", value ? "true" : "false");
}

void json_integer(json *out, const char *key, int64_t value)
{
    begin_value(out, key);
    put(out->file, "%" PRId64, value);
}

/* With no more digits than it takes to read back the same float or double. */
static void print_float(json *out, const char *key, double value, bool is_double)
{
    if (!isfinite(value)) {
        json_text(out, key, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
        return;
    }
    char text[32];
    int digits = is_double ? DBL_DIG : FLT_DIG;
    do {
        (void)snprintf(text, sizeof text, "%.*g", digits++, value);
    } while ((is_double ? strtod(text, NULL) : strtof(text, NULL)) != value);
    begin_value(out, key);
    put(out->file, "%s", text);
}

void json_number(json *out, const char *key, double value)
{
    print_float(out, key, value, true);
}

void json_rounded(json *out, const char *key, double value)
{
    json_number(out, key, round(value * 1e3) / 1e3);
}

static void print_values(json *out, const char *key, const neap_tensor *tensor, int axis,
                         int64_t *position)
{
    const neap_spec *spec = neap_tensor_spec(tensor);
    if (axis < spec->rank) {
        json_open(out, key, '[');
        for (int64_t i = 0; i < spec->shape[axis]; i++) {
            print_values(out, NULL, tensor, axis + 1, position);
        }
        json_close(out, ']');
    } else if (neap_type_is_float(spec->type)) {
        print_float(out, key, neap_tensor_get_float(tensor, (*position)++), spec->type == NEAP_F64);
    } else if (spec->type == NEAP_BOOL) {
        json_bool(out, key, neap_tensor_get_int(tensor, (*position)++));
    } else {
        json_integer(out, key, neap_tensor_get_int(tensor, (*position)++));
    }
}

void json_values(json *out, const char *key, const neap_tensor *tensor)
{
    int64_t position = 0;
    print_values(out, key, tensor, 0, &position);
}

void json_spec(json *out, const neap_spec *spec)
{
    json_text(out, "type", neap_type_name(spec->type));
    json_open(out, "shape", '[');
    for (int axis = 0; axis < spec->rank; axis++) {
        json_integer(out, NULL, spec->shape[axis]);
    }
    json_close(out, ']');
}
