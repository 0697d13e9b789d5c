/* Tokens are short, so this walks them itself: a call of the C library for each would take most of
 * the time. */
#include "formats/yaml/census.h"

#include "base/checked.h"
#include "formats/yaml/source.h"
#include <string.h>

/* Of a key: the graph's own, one in the value of such a key, or one further in. */
enum { SECTION_LEVEL, NAME_LEVEL, DEEPER_LEVEL };

typedef struct census {
    np_yaml_counts found, limits;
    const char *line;
    ptrdiff_t column;                /* where the node in hand begins with its anchor, or -1 */
    ptrdiff_t parent;                /* the column of the latest key or dash */
    ptrdiff_t columns[DEEPER_LEVEL]; /* of each level's keys or dashes, or -1 before the first */
    bool is_among_names;
} census;

static bool is_past(const census *c)
{
    return c->found.values > c->limits.values || c->found.names > c->limits.names;
}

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
    while (*at && *at != '\n' && *at != '\r') {
        at++;
    }
    return at;
}

static const char *skip_spaces(const char *at, bool with_tabs)
{
    while (*at == ' ' || (with_tabs && *at == '\t')) {
        at++;
    }
    return at;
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

static bool begins_names(const char *key)
{
    char word[sizeof "constants" + 1] = "";
    key += *key == '"' || *key == '\'';
    size_t length = 0;
    for (; length + 1 < sizeof word && np_yaml_is_word_byte(key[length]); length++) {
        word[length] = key[length];
    }
    return length >= strlen("state") && strchr(":\"'", key[length]) &&
           np_word_index("inputs|params|constants|state|nodes", word) >= 0;
}

/* `key` is "" for an item without one. A merge key is no name, and an alias may stand for that. */
static void count_key(census *c, size_t level, const char *key)
{
    if (level == SECTION_LEVEL) {
        c->is_among_names = begins_names(key);
    } else if (level == NAME_LEVEL && c->is_among_names && !strchr("<&*?", *key)) {
        c->found.names++;
    }
}

/* That of a key or a dash in the node's column. Before its first one, a level has any column. */
static size_t block_level(const census *c)
{
    size_t level = SECTION_LEVEL;
    while (level < DEEPER_LEVEL && c->columns[level] >= 0 && c->column > c->columns[level]) {
        level++;
    }
    return level;
}

static void count_block_item(census *c, const char *key)
{
    const size_t level = block_level(c);
    if (level < DEEPER_LEVEL) {
        c->columns[NAME_LEVEL] = -1;
        c->columns[level] = c->column;
    }
    count_key(c, level, key);
    c->found.values += *key ? 2 : 1;
    c->parent = c->column;
    c->column = -1;
}

/* Counts the items in the brackets at `at`, and returns their end. A tag ends the count. */
static const char *count_flow(census *c, const char *at)
{
    const size_t level = block_level(c);
    uint64_t mappings = 0; /* a bit for each open bracket */
    size_t depth = 0;
    bool begins_item = false;
    do {
        if (np_yaml_is_blank(*at) || *at == '#') {
            at = *at == '#' ? line_end(at) : at + 1;
            continue;
        }
        const bool opens = *at == '[' || *at == '{', closes = *at == ']' || *at == '}';
        if (begins_item && !closes) {
            c->found.values += 1 + (mappings & 1);
            count_key(c, level + depth - 1, mappings & 1 ? at : "");
        }
        begins_item = opens || *at == ',';
        mappings = opens ? mappings << 1 | (*at == '{') : mappings >> closes;
        depth = depth + opens - closes;
        at = is_flow_sign(*at) || *at == ':' || *at == '?' ? at + 1
             : *at == '&' || *at == '*'                    ? skip_anchor(at)
             : *at == '!'                                  ? at + strlen(at)
                                                           : skip_scalar(at, true);
    } while (*at && depth > 0 && !is_past(c));
    return at;
}

/* A scalar may go on in the lines that are indented further than its parent. */
static const char *skip_continuation(const census *c, const char *at)
{
    for (at = line_end(at); *at; at = line_end(at + 1)) {
        ptrdiff_t indent = skip_spaces(at + 1, false) - (at + 1);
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
    const char *key = "";
    if ((*at != '-' && *at != '?' && *at != ':') || !ends_token(at[1])) {
        key = at;
        at = *at == '[' || *at == '{'   ? count_flow(c, at)
             : *at == '|' || *at == '>' ? line_end(at)
                                        : skip_scalar(at, false);
        at = skip_spaces(at, true);
        if (*at != ':' || !ends_token(at[1])) {
            return is_past(c) ? at : skip_continuation(c, at);
        }
    }
    count_block_item(c, key);
    return at + 1;
}

const char *np_yaml_census(const char *text, np_yaml_counts limits, np_yaml_counts *found)
{
    /* libyaml breaks lines at the first three, and skips the last. */
    static const char *const rarities[] = {"\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9",
                                           "\xEF\xBB\xBF"};
    *found = (np_yaml_counts){0};
    for (size_t i = 0; i < NP_COUNT(rarities); i++) {
        if (strstr(text, rarities[i])) {
            return NULL;
        }
    }
    census c = {{0}, limits, text, -1, -1, {-1, -1}};
    const char *at = text;
    while (*at && !is_past(&c)) {
        if (*at == '\n' || *at == '\r') {
            c.line = ++at;
            c.column = -1;
        } else if (*at == '#' || *at == '%') {
            at = line_end(at);
        } else if (at == c.line && at[0] == '-' && at[1] == '-' && at[2] == '-' &&
                   ends_token(at[3])) {
            c.parent = c.columns[SECTION_LEVEL] = -1;
            at += 3;
        } else {
            at = np_yaml_is_blank(*at) ? at + 1 : count_token(&c, at);
        }
    }
    *found = c.found;
    return is_past(&c) ? at : NULL;
}
