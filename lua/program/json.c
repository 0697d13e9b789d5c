#include "json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The bytes of the character beyond ASCII at `text`, or 0 if it is not well formed. */
static int sequence_length(const unsigned char *text)
{
    int lead = text[0];
    int lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    int highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    if (lead < 0xc2 || lead > 0xf4 || text[1] < lowest || text[1] > highest) {
        return 0;
    }
    int length = 2 + (lead >= 0xe0) + (lead >= 0xf0);
    for (int i = 2; i < length; i++) {
        if (text[i] >> 6 != 2) {
            return 0;
        }
    }
    return length;
}

static void print_string(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        int length = *at < 0x80 ? 1 : sequence_length(at);
        if (length == 0 || *at < ' ') {
            printf("\\u%04x", length ? *at : 0xfffdU);
        } else {
            printf("%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", length, (const char *)at);
        }
        at += length ? length : 1;
    }
    putchar('"');
}

static void begin_value(json *out, const char *key)
{
    if (out->needs_comma) {
        printf(", ");
    }
    out->needs_comma = true;
    if (key) {
        print_string(key);
        printf(": ");
    }
}

void json_open(json *out, const char *key, char bracket)
{
    begin_value(out, key);
    putchar(bracket);
    out->depth++;
    out->needs_comma = false;
}

void json_close(json *out, char bracket)
{
    putchar(bracket);
    out->needs_comma = true;
    if (--out->depth == 0) {
        putchar('\n');
    }
}

void json_text(json *out, const char *key, const char *text)
{
    begin_value(out, key);
    if (text) {
        print_string(text);
    } else {
        printf("null");
    }
}

void json_bool(json *out, const char *key, bool value)
{
    begin_value(out, key);
    printf("%s", value ? "true" : "false");
}

void json_integer(json *out, const char *key, int64_t value)
{
    begin_value(out, key);
    printf("%" PRId64, value);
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
    printf("%s", text);
}

void json_number(json *out, const char *key, double value)
{
    print_float(out, key, value, true);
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
