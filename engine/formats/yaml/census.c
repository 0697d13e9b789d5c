#include "formats/yaml/census.h"

#include "base/checked.h"
#include "formats/yaml/source.h"
#include <string.h>

typedef struct census {
    size_t values, limit;
    const char *line;
    ptrdiff_t column; /* where the node in hand begins with its anchor, or -1 before that */
    ptrdiff_t parent; /* the column of the latest key or dash */
} census;

static bool ends_token(char c)
{
    return !c || np_yaml_is_blank(c);
}

static bool is_flow_sign(char c)
{
    return c == ',' || (c | 0x20) == '{' || (c | 0x20) == '}';
}

static const char *line_end(const char *at)
{
    return at + strcspn(at, "\r\n");
}

static const char *skip_anchor(const char *at)
{
    do {
        at++;
    } while (np_yaml_is_word_byte(*at) || *at == '-');
    return at;
}

static const char *skip_scalar(const char *at, bool is_flow)
{
    const char quote = *at++;
    if (quote == '"' || quote == '\'') {
        while (*at && (*at != quote || (quote == '\'' && at[1] == quote))) {
            at += at[1] && *at == (quote == '"' ? '\\' : quote) ? 2 : 1;
        }
        return at + (*at != 0);
    }
    while (*at && !(*at == ':' && ends_token(at[1])) && !(*at == '#' && ends_token(at[-1])) &&
           !(is_flow ? is_flow_sign(*at) : *at == '\n' || *at == '\r')) {
        at++;
    }
    return at;
}

/* Counts the items in the brackets at `at`, and returns their end. A tag ends the count. */
static const char *count_flow(census *c, const char *at)
{
    uint64_t mappings = 0; /* a bit for each open bracket */
    size_t depth = 0;
    bool begins_item = false;
    do {
        if (np_yaml_is_blank(*at) || *at == '#') {
            at = *at == '#' ? line_end(at) : at + 1;
            continue;
        }
        const bool opens = *at == '[' || *at == '{', closes = *at == ']' || *at == '}';
        c->values += begins_item && !closes ? 1 + (mappings & 1) : 0;
        begins_item = opens || *at == ',';
        mappings = opens ? mappings << 1 | (*at == '{') : mappings >> closes;
        depth = depth + opens - closes;
        at = is_flow_sign(*at) || *at == ':' || *at == '?' ? at + 1
             : *at == '&' || *at == '*'                    ? skip_anchor(at)
             : *at == '!'                                  ? at + strlen(at)
                                                           : skip_scalar(at, true);
    } while (*at && depth > 0 && c->values <= c->limit);
    return at;
}

/* A scalar may go on in the lines that are indented further than its parent. */
static const char *skip_continuation(const census *c, const char *at)
{
    for (at = line_end(at); *at; at = line_end(at + 1)) {
        ptrdiff_t indent = (ptrdiff_t)strspn(at + 1, " ");
        if (indent <= c->parent && !ends_token(at[1 + indent])) {
            break;
        }
    }
    return at;
}

/* Takes an indicator, an anchor, a key or a value. */
static const char *count_token(census *c, const char *at)
{
    c->column = c->column < 0 ? at - c->line : c->column;
    if (*at == '&' || *at == '!') {
        return *at == '&' ? skip_anchor(at) : at + strlen(at);
    }
    if (!strchr("-?:", *at) || !ends_token(at[1])) {
        at = *at == '[' || *at == '{'   ? count_flow(c, at)
             : *at == '|' || *at == '>' ? line_end(at)
                                        : skip_scalar(at, false);
        at += strspn(at, " \t");
        if (*at != ':' || !ends_token(at[1])) {
            return c->values > c->limit ? at : skip_continuation(c, at);
        }
        c->values++;
    }
    c->values++;
    c->parent = c->column;
    c->column = -1;
    return at + 1;
}

const char *np_yaml_past_values(const char *text, size_t limit)
{
    /* libyaml breaks lines at the first three, and skips the last. */
    static const char *const rarities[] = {"\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9",
                                           "\xEF\xBB\xBF"};
    for (size_t i = 0; i < NP_COUNT(rarities); i++) {
        if (strstr(text, rarities[i])) {
            return NULL;
        }
    }
    census c = {0, limit, text, -1, -1};
    const char *at = text;
    while (*at && c.values <= limit) {
        if (*at == '\n' || *at == '\r') {
            c.line = ++at;
            c.column = -1;
        } else if (*at == '#' || *at == '%') {
            at = line_end(at);
        } else if (at == c.line && strncmp(at, "---", 3) == 0 && ends_token(at[3])) {
            c.parent = -1;
            at += 3;
        } else {
            at = np_yaml_is_blank(*at) ? at + 1 : count_token(&c, at);
        }
    }
    return c.values > limit ? at : NULL;
}
