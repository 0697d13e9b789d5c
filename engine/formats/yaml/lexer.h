/* The tokens of an expression, each with its exact place in the file. */
#ifndef NP_FORMATS_YAML_LEXER_H
#define NP_FORMATS_YAML_LEXER_H

#include "formats/yaml/document.h"

typedef enum np_token_kind {
    NP_TOKEN_END,
    NP_TOKEN_NUMBER,
    NP_TOKEN_WORD,
    NP_TOKEN_NAME, /* in backticks */
    NP_TOKEN_TEXT,
    NP_TOKEN_SYMBOL
} np_token_kind;

typedef struct np_token {
    np_token_kind kind;
    np_yaml_place place;
    const char *start; /* in the scalar's text */
    const char *text;  /* without quotes; empty for a number */
    neap_arg number;
} np_token;

typedef struct np_lexer {
    np_yaml_file *file;
    const np_yaml *scalar;
    np_token token;
    const char *at;        /* just after the token */
    const char *located;   /* the character of the scalar that `cursor` has reached */
    np_yaml_cursor cursor; /* in the file, where quotes, escapes and folded lines come between */
} np_lexer;

/* Stands at the first token. */
np_lexer np_lexer_open(np_yaml_file *file, const np_yaml *scalar);
void np_lexer_next(np_lexer *lexer);

/* The text after the token, from its first character that is not blank. */
const char *np_lexer_rest(const np_lexer *lexer);

bool np_lexer_is(const np_lexer *lexer, const char *symbol);

/* Passes the token if it is this symbol. */
bool np_lexer_accept(np_lexer *lexer, const char *symbol);

/* `what` completes "expected ...". */
_Noreturn void np_lexer_unexpected(np_lexer *lexer, const char *what);

/* The length of the name without backticks that begins `text`, or 0. */
size_t np_word_length(const char *text);

#endif
