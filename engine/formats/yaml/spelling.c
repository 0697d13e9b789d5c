#include "formats/yaml/spelling.h"

#include "base/element.h"
#include "base/tensor.h"
#include "formats/yaml/lexer.h"
#include <math.h>
#include <string.h>

static bool needs_escape(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0xA0) || code == 0x2028 || code == 0x2029 ||
           code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

static void spell_binary(np_text *out, const char *text)
{
    np_text_print(out, "!!binary ");
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i += 3) {
        uint32_t bits = 0;
        for (size_t k = i; k < i + 3; k++) {
            bits = bits << 8 | (k < length ? (unsigned char)text[k] : 0);
        }
        for (size_t k = 0; k < 4; k++) {
            np_text_add(out, i + k <= length ? &NP_YAML_BASE64[bits >> (18 - 6 * k) & 63] : "=", 1);
        }
    }
}

static void spell_escaped(np_text *out, const char *text)
{
    np_text_print(out, "\"");
    for (size_t length = 0; *text; text += length) {
        uint32_t code;
        length = np_utf8_read(text, SIZE_MAX, &code);
        if (code == '\n' || code == '"' || code == '\\') {
            np_text_print(out, "\\%c", code == '\n' ? 'n' : *text);
        } else if (needs_escape(code)) {
            np_text_print(out, "\\u%04X", (unsigned)code);
        } else {
            np_text_add(out, text, length);
        }
    }
    np_text_print(out, "\"");
}

static bool is_plain(const char *text, bool is_in_flow)
{
    size_t length = strlen(text);
    bool starts_well = np_word_length(text) > 0 || np_is_digit(text[0]) || text[0] == '(';
    return starts_well && !strchr(" :", text[length - 1]) && !np_same_word(text, "null") &&
           !strstr(text, ": ") && !strchr(text, '#') && !(is_in_flow && strpbrk(text, ",[]{}():?"));
}

void np_spell_scalar(np_text *out, const char *text, bool is_in_flow)
{
    bool has_escapes = false;
    for (size_t at = 0, length = 0; text[at]; at += length) {
        uint32_t code;
        length = np_utf8_read(text + at, SIZE_MAX, &code);
        if (length == 0) {
            spell_binary(out, text);
            return;
        }
        has_escapes |= needs_escape(code);
    }
    if (has_escapes) {
        spell_escaped(out, text);
    } else if (is_plain(text, is_in_flow)) {
        np_text_print(out, "%s", text);
    } else {
        np_spell_quoted(out, text, '\'');
    }
}

void np_spell_key(np_text *out, const char *key)
{
    bool is_long = strlen(key) > 128; /* without "?", a key ends within 1024 characters */
    np_text_print(out, is_long ? "  ? " : "  ");
    np_spell_scalar(out, key, true);
    np_text_print(out, is_long ? "\n  : " : ": ");
}

void np_spell_quoted(np_text *out, const char *text, char quote)
{
    np_text_add(out, &quote, 1);
    for (const char *c = text; *c; c++) {
        np_text_add(out, c, 1);
        np_text_add(out, c, *c == quote);
    }
    np_text_add(out, &quote, 1);
}

void np_spell_name(np_text *out, const char *name)
{
    /* These mean something else where a boolean or a size belongs. */
    bool is_special = np_word_index("true|false|yes|no|on|off|null", name) >= 0;
    if (name[np_word_length(name)] || is_special) {
        np_spell_quoted(out, name, '`');
    } else {
        np_text_print(out, "%s", name);
    }
}

void np_spell_float(np_text *out, double number, neap_type type)
{
    if (!isfinite(number)) {
        np_text_print(out, isnan(number) ? ".nan" : number < 0 ? "-.inf" : ".inf");
        return;
    }
    char text[NP_NUMBER_TEXT];
    np_format_float(number, type, text);

    /* The loader rounds to f64 and then to the type, which a few of the shortest texts fail. */
    double read = 0;
    char element[sizeof read];
    np_parse_float(text, strlen(text), &read);
    np_element_set_float(element, type, read);
    if (np_element_float(element, type) != number) {
        np_format_float(number, NEAP_F64, text);
    }
    np_text_print(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void spell_axis(np_text *out, const neap_tensor *tensor, int axis, int64_t *position)
{
    neap_type type = tensor->spec.type;
    if (axis < tensor->spec.rank) {
        np_text_print(out, "[");
        for (int64_t i = 0; i < tensor->spec.shape[axis]; i++) {
            np_text_print(out, "%s", i ? ", " : "");
            spell_axis(out, tensor, axis + 1, position);
        }
        np_text_print(out, "]");
    } else if (neap_type_is_float(type)) {
        np_spell_float(out, neap_tensor_get_float(tensor, (*position)++), type);
    } else if (type == NEAP_BOOL) {
        np_text_print(out, neap_tensor_get_int(tensor, (*position)++) ? "true" : "false");
    } else {
        np_text_print(out, "%lld", (long long)neap_tensor_get_int(tensor, (*position)++));
    }
}

void np_spell_elements(np_text *out, const neap_tensor *tensor)
{
    int64_t position = 0;
    spell_axis(out, tensor, 0, &position);
}
