#include "formats/yaml/lexer.h"

#include "base/checked.h"
#include <string.h>

static const char *const symbols[] = {"...", "//", "<=", ">=", "==", "~=", "!=", "**",
                                      "+",   "-",  "*",  "/",  "%",  "^",  "<",  ">",
                                      "(",   ")",  "[",  "]",  ",",  ":",  "=",  "."};

static const char *skip_blanks(const char *at)
{
    while (np_yaml_is_blank(*at)) {
        at++;
    }
    return at;
}

size_t np_word_length(const char *text)
{
    size_t length = 0;
    while (!np_is_digit(text[0]) && np_yaml_is_word_byte(text[length])) {
        length++;
    }
    return length;
}

/* Moves from a scalar's anchor, tag, quote or header to its text. */
static np_yaml_cursor start_of_text(const np_yaml *scalar)
{
    np_yaml_cursor cursor = scalar->start;
    while (*cursor.at == '&' || *cursor.at == '!') {
        while (*cursor.at && !np_yaml_is_blank(*cursor.at)) {
            np_yaml_step(&cursor);
        }
        while (np_yaml_is_blank(*cursor.at)) {
            np_yaml_step(&cursor);
        }
    }
    if (scalar->quote == '|') {
        np_yaml_seek(&cursor, (np_yaml_place){cursor.place.line + 1, 1});
    } else if (scalar->quote) {
        np_yaml_step(&cursor);
    }
    return cursor;
}

static void pass_source_blanks(np_lexer *lexer)
{
    for (;;) {
        const char *at = lexer->cursor.at;
        if (lexer->scalar->quote == '"' && at[0] == '\\' && at[1] && strchr("ntr \t\r\n", at[1])) {
            np_yaml_step(&lexer->cursor);
        } else if (!np_yaml_is_blank(*at)) {
            return;
        }
        np_yaml_step(&lexer->cursor);
    }
}

static void pass_source_character(np_lexer *lexer)
{
    const char *at = lexer->cursor.at;
    int spelling = 1;
    if (lexer->scalar->quote == '\'' && at[0] == '\'') {
        spelling = 2;
    } else if (lexer->scalar->quote == '"' && at[0] == '\\') {
        spelling = at[1] == 'x' ? 4 : at[1] == 'u' ? 6 : at[1] == 'U' ? 10 : 2;
    }
    while (spelling-- > 0) {
        np_yaml_step(&lexer->cursor);
    }
}

/* YAML rewrites the blanks of a scalar, but keeps its other characters in order. */
static np_yaml_place locate(np_lexer *lexer, const char *target)
{
    for (; lexer->located < target; lexer->located++) {
        if (!np_yaml_is_blank(*lexer->located) && !np_utf8_is_trailing(*lexer->located)) {
            pass_source_blanks(lexer);
            pass_source_character(lexer);
        }
    }
    if (*target) {
        pass_source_blanks(lexer);
    }
    return lexer->cursor.place;
}

/* 0 if there are no digits, or too many. */
static size_t read_in_base(const char *text, int base, neap_arg *number)
{
    int64_t value = 0;
    size_t length = 2;
    for (int digit; (digit = np_digit_value(text[length], base)) >= 0; length++) {
        if (!NP_MUL_FITS(value, base, &value) || !NP_ADD_FITS(value, digit, &value)) {
            return 0;
        }
    }
    *number = neap_arg_int(value);
    return length > 2 ? length : 0;
}

/* As in Lua, an integer that does not fit is a float. */
static size_t read_decimal(const char *text, size_t span, neap_arg *number)
{
    int64_t integer = 0;
    double real = 0;
    if (np_parse_int(text, span, &integer) == span) {
        *number = neap_arg_int(integer);
        return span;
    }
    size_t length = np_parse_float(text, span, &real);
    *number = neap_arg_float(real);
    return length;
}

/* Everything that may belong to the number, so that "1x" and "1.2.3" are errors. */
static size_t number_span(const char *text, bool is_position)
{
    bool is_hex = text[0] == '0' && (text[1] | 0x20) == 'x';
    size_t span = 1;
    while (
        np_yaml_is_word_byte(text[span]) || (text[span] == '.' && !is_position) ||
        ((text[span] == '-' || text[span] == '+') && (text[span - 1] | 0x20) == 'e' && !is_hex)) {
        span++;
    }
    return span;
}

static void read_number(np_lexer *lexer, bool is_position)
{
    np_token *token = &lexer->token;
    const char *text = token->start;
    size_t span = number_span(text, is_position);
    int prefix = text[0] == '0' ? text[1] | 0x20 : 0;
    size_t length = prefix == 'x'   ? read_in_base(text, 16, &token->number)
                    : prefix == 'o' ? read_in_base(text, 8, &token->number)
                                    : read_decimal(text, span, &token->number);
    if (length != span) {
        np_yaml_fail(lexer->file, token->place, NEAP_ERROR_SYNTAX, "'%.*s' is not a number",
                     (int)np_least((int64_t)span, 80), text);
    }
    token->kind = NP_TOKEN_NUMBER;
    lexer->at = text + span;
}

/* Written twice, the quote stands for itself. */
static void read_quoted(np_lexer *lexer)
{
    np_token *token = &lexer->token;
    char quote = token->start[0];
    const char *end = token->start + 1;
    for (; *end != quote || end[1] == quote; end += *end == quote ? 2 : 1) {
        if (!*end) {
            np_yaml_fail(lexer->file, token->place, NEAP_ERROR_SYNTAX, "this %c is never closed",
                         quote);
        }
    }
    char *text = NP_NEW(lexer->file->region, char, end - token->start);
    token->text = text;
    for (const char *c = token->start + 1; c < end; c += *c == quote ? 2 : 1) {
        *text++ = *c;
    }
    token->kind = quote == '`' ? NP_TOKEN_NAME : NP_TOKEN_TEXT;
    lexer->at = end + 1;
}

static void read_symbol(np_lexer *lexer)
{
    np_token *token = &lexer->token;
    char first = token->start[0];
    for (size_t i = 0; i < NP_COUNT(symbols); i++) {
        if (symbols[i][0] == first && strncmp(token->start, symbols[i], strlen(symbols[i])) == 0) {
            token->kind = NP_TOKEN_SYMBOL;
            token->text = symbols[i];
            lexer->at = token->start + strlen(symbols[i]);
            return;
        }
    }
    const char *hint = strchr("&|!~", first) ? "; the logical operators are 'and', 'or' and 'not'"
                       : first == ';'
                           ? "; commas separate items, and a number takes a decimal point"
                       : first == '@'        ? "; the matrix product is matmul(a, b)"
                       : strchr("{}", first) ? "; name an argument as in f(x, name=value)"
                                             : "; a name with such characters goes in backticks";
    np_yaml_fail(lexer->file, token->place, NEAP_ERROR_SYNTAX, "unexpected '%c'%s", first, hint);
}

static bool ends_operand(const np_lexer *lexer)
{
    return lexer->token.kind == NP_TOKEN_WORD || lexer->token.kind == NP_TOKEN_NAME ||
           np_lexer_is(lexer, ")") || np_lexer_is(lexer, "]");
}

void np_lexer_next(np_lexer *lexer)
{
    const char *at = np_lexer_rest(lexer);
    bool touches_operand = at == lexer->at && ends_operand(lexer); /* "node.0" holds no ".0" */
    bool is_position = np_lexer_is(lexer, ".");
    lexer->token = (np_token){.place = locate(lexer, at), .start = at, .text = ""};
    size_t word = np_word_length(at);
    if (word > 0) {
        lexer->token.kind = NP_TOKEN_WORD;
        lexer->token.text = np_region_substring(lexer->file->region, at, word);
        lexer->at = at + word;
    } else if (np_is_digit(*at) || (*at == '.' && np_is_digit(at[1]) && !touches_operand)) {
        read_number(lexer, is_position);
    } else if (*at == '`' || *at == '"' || *at == '\'') {
        read_quoted(lexer);
    } else if (*at) {
        read_symbol(lexer);
    }
}

np_lexer np_lexer_open(np_yaml_file *file, const np_yaml *scalar)
{
    np_lexer lexer = {.file = file,
                      .scalar = scalar,
                      .at = scalar->as.text,
                      .located = scalar->as.text,
                      .cursor = start_of_text(scalar)};
    np_lexer_next(&lexer);
    return lexer;
}

const char *np_lexer_rest(const np_lexer *lexer)
{
    return skip_blanks(lexer->at);
}

bool np_lexer_is(const np_lexer *lexer, const char *symbol)
{
    return lexer->token.kind == NP_TOKEN_SYMBOL && strcmp(lexer->token.text, symbol) == 0;
}

bool np_lexer_accept(np_lexer *lexer, const char *symbol)
{
    if (!np_lexer_is(lexer, symbol)) {
        return false;
    }
    np_lexer_next(lexer);
    return true;
}

static const char *hint_for(const np_lexer *lexer)
{
    const char *start = lexer->token.start;
    const char *lookalike = np_yaml_lookalike_hint(lexer->token.text);
    if (lookalike) {
        return lookalike;
    }
    if (np_lexer_is(lexer, ",") && start > lexer->scalar->as.text && np_is_digit(start[-1]) &&
        np_is_digit(start[1])) {
        return "; a number takes a decimal point, not a comma";
    }
    return np_lexer_is(lexer, "**")  ? "; a power is written '^'"
           : np_lexer_is(lexer, "=") ? "; equality is written '=='"
                                     : "";
}

void np_lexer_unexpected(np_lexer *lexer, const char *what)
{
    const np_token *token = &lexer->token;
    if (token->kind == NP_TOKEN_END) {
        np_yaml_fail(lexer->file, token->place, NEAP_ERROR_SYNTAX,
                     "expected %s, but the expression ends", what);
    }
    np_yaml_fail(lexer->file, token->place, NEAP_ERROR_SYNTAX, "expected %s, but found '%.*s'%s",
                 what, (int)np_least(lexer->at - token->start, 80), token->start, hint_for(lexer));
}
