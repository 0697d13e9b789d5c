#include "formats/json.h"

#include "formats/unicode.h"

#include <string.h>

enum { MAX_DEPTH = 32 };

static _Noreturn void damaged(const np_json *json, const char *expected)
{
    np_raise(json->region->trap, NEAP_ERROR_FORMAT,
             "the JSON header is damaged: expected %s at byte %td", expected,
             json->at - json->origin);
}

static bool is_one_of(const np_json *json, const char *characters)
{
    return json->at < json->end && *json->at && strchr(characters, *json->at);
}

static bool take_one_of(np_json *json, const char *characters)
{
    bool found = is_one_of(json, characters);
    json->at += found;
    return found;
}

static size_t take_all_of(np_json *json, const char *characters)
{
    size_t count = 0;
    while (take_one_of(json, characters)) {
        count++;
    }
    return count;
}

static void skip_space(np_json *json)
{
    take_all_of(json, " \t\r\n");
}

static bool take(np_json *json, const char *token)
{
    skip_space(json);
    size_t length = strlen(token);
    bool found = (size_t)(json->end - json->at) >= length && memcmp(json->at, token, length) == 0;
    json->at += found ? length : 0;
    return found;
}

static void expect(np_json *json, const char *token)
{
    if (!take(json, token)) {
        damaged(json, token);
    }
}

static bool has_item(np_json *json, size_t index, const char *open, const char *close)
{
    if (index == 0) {
        expect(json, open);
    }
    if (take(json, close)) {
        return false;
    }
    if (index > 0) {
        expect(json, ",");
    }
    return true;
}

const char *np_json_member(np_json *json, size_t index)
{
    if (!has_item(json, index, "{", "}")) {
        return NULL;
    }
    const char *key = np_json_string(json);
    expect(json, ":");
    return key;
}

bool np_json_element(np_json *json, size_t index)
{
    return has_item(json, index, "[", "]");
}

static uint32_t read_code_unit(np_json *json)
{
    uint32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        int digit = json->at < json->end ? np_digit_value(*json->at, 16) : -1;
        if (digit < 0) {
            damaged(json, "four hexadecimal digits");
        }
        unit = unit * 16 + (uint32_t)digit;
        json->at++;
    }
    return unit;
}

static uint32_t read_escape(np_json *json)
{
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    if (take_one_of(json, letters)) {
        return (uint32_t)meanings[strchr(letters, json->at[-1]) - letters];
    }
    if (!take_one_of(json, "u")) {
        damaged(json, "an escape");
    }
    uint32_t code = read_code_unit(json);
    if (!np_is_surrogate(code)) {
        return code;
    }
    bool paired = code < 0xdc00 && take_one_of(json, "\\") && take_one_of(json, "u");
    code = paired ? np_join_surrogates(code, read_code_unit(json)) : 0;
    if (code == 0) {
        damaged(json, "both halves of a surrogate pair");
    }
    return code;
}

static np_text read_string(np_json *json)
{
    np_text text = {.region = json->region};
    expect(json, "\"");
    while (!take_one_of(json, "\"")) {
        if (take_one_of(json, "\\")) {
            np_utf8_add(&text, read_escape(json));
            continue;
        }
        if (json->at == json->end || (unsigned char)*json->at < ' ') {
            damaged(json, "a closing quote");
        }
        uint32_t code;
        size_t length = np_utf8_read(json->at, (size_t)(json->end - json->at), &code);
        if (length == 0) {
            damaged(json, "UTF-8");
        }
        np_text_add(&text, json->at, length);
        json->at += length;
    }
    return text;
}

const char *np_json_string(np_json *json)
{
    np_text text = read_string(json);
    if (text.length == 0) {
        return "";
    }
    if (strlen(text.chars) != text.length) {
        damaged(json, "a name without a zero byte");
    }
    return text.chars;
}

static void skip_digits(np_json *json)
{
    if (take_all_of(json, "0123456789") == 0) {
        damaged(json, "a digit");
    }
}

static void skip_whole_part(np_json *json)
{
    if (!take_one_of(json, "0")) {
        skip_digits(json);
    }
}

int64_t np_json_count(np_json *json)
{
    skip_space(json);
    const char *first = json->at;
    skip_whole_part(json);
    int64_t value = 0;
    if (np_parse_int(first, (size_t)(json->at - first), &value) == 0) {
        damaged(json, "a number below 2^63");
    }
    return value;
}

static void skip_number(np_json *json)
{
    take_one_of(json, "-");
    skip_whole_part(json);
    if (take_one_of(json, ".")) {
        skip_digits(json);
    }
    if (take_one_of(json, "eE")) {
        take_one_of(json, "+-");
        skip_digits(json);
    }
}

static void skip_value(np_json *json, int depth)
{
    if (depth > MAX_DEPTH) {
        damaged(json, "less nesting");
    }
    skip_space(json);
    if (is_one_of(json, "{")) {
        for (size_t i = 0; np_json_member(json, i); i++) {
            skip_value(json, depth + 1);
        }
    } else if (is_one_of(json, "[")) {
        for (size_t i = 0; np_json_element(json, i); i++) {
            skip_value(json, depth + 1);
        }
    } else if (is_one_of(json, "\"")) {
        read_string(json);
    } else if (!take(json, "true") && !take(json, "false") && !take(json, "null")) {
        skip_number(json);
    }
}

void np_json_skip(np_json *json)
{
    skip_value(json, 0);
}

void np_json_finish(np_json *json)
{
    skip_space(json);
    if (json->at != json->end) {
        damaged(json, "the end");
    }
}

bool np_json_add_string(np_text *text, const char *string)
{
    const char *end = string + strlen(string);
    np_text_add(text, "\"", 1);
    for (size_t length = 0; string < end; string += length) {
        uint32_t code;
        length = np_utf8_read(string, (size_t)(end - string), &code);
        if (length == 0) {
            return false;
        }
        if (code < ' ' || code == '"' || code == '\\') {
            np_text_print(text, "\\u%04x", (unsigned)code);
        } else {
            np_text_add(text, string, length);
        }
    }
    np_text_add(text, "\"", 1);
    return true;
}
