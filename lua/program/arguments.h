/* The command line, as far as it can be understood without opening a file. */
#ifndef PROGRAM_ARGUMENTS_H
#define PROGRAM_ARGUMENTS_H

#include "common.h"

/* The flags that only some commands take. The first three go by neap_port_kind. */
enum {
    FLAG_INPUT = 1 << NEAP_INPUTS,
    FLAG_PARAM = 1 << NEAP_PARAMS,
    FLAG_OUTPUT = 1 << NEAP_OUTPUTS,
    FLAG_DUMP_PASSES = 1 << 3,
    FLAG_SECONDS = 1 << 4,
    FLAG_WATCH = 1 << 5,
    FLAG_BLOCK = 1 << 6,
    FLAG_ALIGN = 1 << 7,
    FLAG_RATE = 1 << 8,
    FLAG_ENCODING = 1 << 9,
    FLAG_STRICT = 1 << 10,
    FLAG_SILENCE = 1 << 11,
    FLAG_BUDGET = 1 << 12,
    FLAG_CHECK_FINITE = 1 << 13,
    FLAG_TAP = 1 << 14,
    FLAG_HTML = 1 << 15,
    FLAG_TRACE = 1 << 16,
    FLAG_DOT = 1 << 17,
    FLAG_FALLBACK = 1 << 18
};

typedef struct words {
    const char **items;
    size_t count;
} words;

typedef struct arguments {
    char **all;
    int count;
    int script; /* the index in `all` of the Lua script to run, or 0 */

    const char *command; /* this and the next may be NULL */
    const char *subject; /* a file, or an operation */
    unsigned flags;      /* the FLAG_s that were given */
    words ports[3];      /* the values of -i, -p and -o, by neap_port_kind */
    words silenced, taps;
    neap_context_options context;
    double seconds, budget_ms; /* these and all that follow are 0 unless given */
    int block, rate;
    neap_switch fallback;
    const char *encoding;
    const char *html, *trace, *dot;
    bool json, help, version;
} arguments;

/* Call arguments_free() even if this fails. */
bool arguments_parse(arguments *args, int count, char **all, neap_error *error);
void arguments_free(arguments *args);

/* Fails if a FLAG_ beyond `allowed` was given. `taker` names the command in the message. */
bool arguments_allow(const arguments *args, unsigned allowed, const char *taker, neap_error *error);

#endif
