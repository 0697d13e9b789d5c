#include "ops/slice_notation.h"

#include <string.h>

typedef struct parser {
    np_builder *b;
    const char *text, *at, *end;
    np_dim_list bounds;
    int bounds_used;
} parser;

static _Noreturn void reject(const parser *p, const char *problem)
{
    np_fail(p->b, NEAP_ERROR_SYNTAX, "%s at character %td of \"%.200s\"", problem,
            p->at - p->text + 1, p->text);
}

static void skip_spaces(parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
}

static bool take(parser *p, const char *token)
{
    skip_spaces(p);
    size_t length = strlen(token);
    bool found = strncmp(p->at, token, length) == 0;
    p->at += found ? length : 0;
    return found;
}

static bool take_bound(parser *p, np_dim *bound)
{
    if (take(p, "?")) {
        if (p->bounds_used == p->bounds.count) {
            np_fail(p->b, NEAP_ERROR_ARGUMENT, "\"%.200s\" needs more than the %d bounds given",
                    p->text, p->bounds.count);
        }
        *bound = p->bounds.items[p->bounds_used++];
        return true;
    }
    int64_t number = 0;
    size_t length = np_parse_int(p->at, (size_t)(p->end - p->at), &number);
    p->at += length;
    *bound = np_dim_of(number);
    return length > 0;
}

static np_subscript read_subscript(parser *p)
{
    if (take(p, "...")) {
        return (np_subscript){NP_SUBSCRIPT_ELLIPSIS};
    }
    if (take(p, "None") || take(p, "newaxis")) {
        return (np_subscript){NP_SUBSCRIPT_NEW_AXIS};
    }
    np_subscript subscript = {NP_SUBSCRIPT_RANGE, .step = 1};
    subscript.has_start = take_bound(p, &subscript.start);
    if (!take(p, ":")) {
        if (!subscript.has_start) {
            reject(p, "expected an integer, start:stop:step, ... or None");
        }
        subscript.kind = NP_SUBSCRIPT_INDEX;
        return subscript;
    }
    subscript.has_stop = take_bound(p, &subscript.stop);
    np_dim step;
    if (take(p, ":") && take_bound(p, &step)) {
        subscript.step = np_dim_fixed(p->b, step);
    }
    return subscript;
}

np_subscripts np_parse_subscripts(np_builder *b, const char *text, np_dim_list bounds)
{
    parser p = {b, text, text, text + strlen(text), bounds};
    np_subscripts subscripts = {0};
    int ellipses = 0;
    for (skip_spaces(&p); p.at < p.end; skip_spaces(&p)) {
        np_subscript subscript = read_subscript(&p);
        if (subscript.kind == NP_SUBSCRIPT_ELLIPSIS && ++ellipses > 1) {
            reject(&p, "a second ... ends");
        }
        NP_PUSH(b->region, &subscripts, subscript);
        if (!take(&p, ",") && p.at < p.end) {
            reject(&p, "expected a comma");
        }
    }
    if (p.bounds_used < bounds.count) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "\"%.200s\" uses only %d of the %d bounds given", text,
                p.bounds_used, bounds.count);
    }
    return subscripts;
}
