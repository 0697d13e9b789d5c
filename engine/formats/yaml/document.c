/* Builds the tree from libyaml's events, which unlike its own loader can stop at a limit. */
#include "formats/yaml/document.h"

#include "formats/yaml/census.h"
#include <limits.h>
#include <string.h>
#include <yaml.h>

/* The extent of a node once its aliases are expanded. */
typedef struct extent {
    size_t values;
    size_t bytes;
    size_t depth;
} extent;

typedef struct anchor {
    np_yaml *node; /* NULL until it is complete */
    extent extent;
} anchor;

typedef struct frame {
    np_yaml *node;
    anchor *anchor;
    bool is_flow;
    size_t first_child;
    extent before; /* the totals when it opened, and the depth of its deepest child */
} frame;

typedef struct reader {
    np_yaml_file *file;
    const neap_limits *limits;
    yaml_parser_t parser;
    yaml_event_t event;
    const char *source;
    np_yaml_cursor cursor;
    np_table anchors;
    NP_LIST(frame) frames;
    NP_LIST(np_yaml *) children;
    extent total;
} reader;

static void close_parser(void *object)
{
    reader *r = object;
    yaml_event_delete(&r->event);
    yaml_parser_delete(&r->parser);
}

static void next_event(reader *r)
{
    yaml_event_delete(&r->event);
    if (!yaml_parser_parse(&r->parser, &r->event)) {
        np_yaml_explain(r->file, &r->parser, r->source);
    }
    yaml_mark_t mark = r->event.start_mark;
    np_yaml_seek(&r->cursor, (np_yaml_place){(int)mark.line + 1, (int)mark.column + 1});
}

static _Noreturn void fail_values(const reader *r)
{
    np_yaml_fail(r->file, r->cursor.place, NEAP_ERROR_LIMIT,
                 "more than %zu values with aliases expanded (the limit yaml_values)",
                 r->limits->yaml_values);
}

/* libyaml would take seconds to come upon the ten millionth value, or the millionth name. */
static void count_ahead(reader *r, size_t bytes)
{
    enum { SOON_PARSED = 1 << 20 };
    const np_yaml_counts limits = {r->limits->yaml_values, r->limits->nodes};
    np_yaml_counts found;
    const char *past = bytes > SOON_PARSED ? np_yaml_census(r->source, limits, &found) : NULL;
    if (past) {
        np_yaml_reach(&r->cursor, past);
        np_yaml_check_nodes(r->file, r->cursor.place, 0, found.names);
        fail_values(r);
    }
}

static void count(reader *r, extent added)
{
    np_yaml_place place = r->cursor.place;
    r->total.values += added.values;
    r->total.bytes += added.bytes;
    if (r->frames.count + added.depth > r->limits->yaml_nesting) {
        np_yaml_fail(r->file, place, NEAP_ERROR_LIMIT,
                     "YAML nests deeper than %zu levels (the limit yaml_nesting)",
                     r->limits->yaml_nesting);
    }
    if (r->total.values > r->limits->yaml_values) {
        fail_values(r);
    }
    if (r->total.bytes > r->limits->yaml_bytes) {
        np_yaml_fail(r->file, place, NEAP_ERROR_LIMIT,
                     "more than %zu bytes with aliases expanded (the limit yaml_bytes)",
                     r->limits->yaml_bytes);
    }
}

static anchor *declare_anchor(reader *r, const yaml_char_t *name)
{
    if (!name) {
        return NULL;
    }
    anchor *declared = NP_NEW(r->file->region, anchor, 1);
    *np_table_place_text(&r->anchors, r->file->region, (const char *)name) = declared;
    return declared;
}

/* Where the census has missed that the section 'nodes' is too long, this spares the rest of it. */
static void count_nodes(reader *r)
{
    const frame *section = &r->frames.items[1];
    size_t nodes = (r->children.count - section->first_child) / 2;
    if (nodes > r->limits->nodes && section->first_child % 2 == 1) {
        const np_yaml *key = r->children.items[section->first_child - 1];
        if (key->kind == NP_YAML_SCALAR && np_same_word(key->as.text, "nodes")) {
            np_yaml_check_nodes(r->file, r->cursor.place, 0, nodes);
        }
    }
}

static void attach(reader *r, np_yaml *node, anchor *label, extent size)
{
    if (label) {
        *label = (anchor){node, size};
    }
    NP_PUSH(r->file->region, &r->children, node);
    if (r->frames.count == 2) {
        count_nodes(r);
    }
    if (r->frames.count > 0) {
        extent *parent = &r->frames.items[r->frames.count - 1].before;
        parent->depth = size.depth > parent->depth ? size.depth : parent->depth;
    }
}

/* The name of one of YAML's own tags, or "" without a tag. */
static const char *standard_tag(reader *r, const yaml_char_t *given)
{
    static const char prefix[] = "tag:yaml.org,2002:";
    const char *tag = (const char *)given;
    if (!tag) {
        return "";
    }
    if (strncmp(tag, prefix, sizeof prefix - 1) != 0 ||
        np_word_index("str|int|float|bool|null|binary|merge|seq|map", tag + sizeof prefix - 1) <
            0) {
        np_yaml_fail(r->file, r->cursor.place, NEAP_ERROR_SYNTAX,
                     "YAML reads '%.80s' as a tag, and Neap has none; quote this expression, and "
                     "write 'not' for negation",
                     tag);
    }
    return tag + sizeof prefix - 1;
}

static np_yaml *new_node(reader *r, np_yaml_kind kind)
{
    np_yaml *node = NP_NEW(r->file->region, np_yaml, 1);
    node->kind = kind;
    node->start = r->cursor;
    return node;
}

static size_t decode_base64(reader *r, char *text)
{
    size_t length = 0;
    unsigned bits = 0;
    int held = 0;
    for (const char *c = text; *c && *c != '='; c++) {
        const char *digit = strchr(NP_YAML_BASE64, *c);
        if (digit) {
            bits = (bits & 0xFF) << 6 | (unsigned)(digit - &NP_YAML_BASE64[0]);
            held += 6;
        } else if (!np_yaml_is_blank(*c)) {
            np_yaml_fail(r->file, r->cursor.place, NEAP_ERROR_SYNTAX, "!!binary takes base64");
        }
        if (held >= 8) {
            held -= 8;
            text[length++] = (char)(bits >> held);
        }
    }
    text[length] = '\0';
    return length;
}

static char quote_of(yaml_scalar_style_t style)
{
    switch (style) {
    case YAML_PLAIN_SCALAR_STYLE:
        return 0;
    case YAML_SINGLE_QUOTED_SCALAR_STYLE:
        return '\'';
    case YAML_DOUBLE_QUOTED_SCALAR_STYLE:
        return '"';
    default:
        return '|';
    }
}

static void read_scalar(reader *r)
{
    size_t length = r->event.data.scalar.length;
    /* Placing its tokens walks over the blanks that YAML drops too, once for each alias. */
    size_t spelling = r->event.end_mark.index - r->event.start_mark.index;
    extent size = {.values = 1, .bytes = spelling > length ? spelling : length};
    count(r, size);
    char *text =
        np_region_substring(r->file->region, (const char *)r->event.data.scalar.value, length);
    if (strcmp(standard_tag(r, r->event.data.scalar.tag), "binary") == 0) {
        length = decode_base64(r, text);
    }
    if (strlen(text) != length) {
        np_yaml_fail(r->file, r->cursor.place, NEAP_ERROR_SYNTAX,
                     "text cannot hold a zero character");
    }
    np_yaml *node = new_node(r, NP_YAML_SCALAR);
    node->as.text = text;
    node->quote = quote_of(r->event.data.scalar.style);
    attach(r, node, declare_anchor(r, r->event.data.scalar.anchor), size);
}

static void read_alias(reader *r)
{
    const char *name = (const char *)r->event.data.alias.anchor;
    const anchor *found = np_table_get_text(&r->anchors, name);
    if (!found) {
        np_yaml_fail(r->file, r->cursor.place, NEAP_ERROR_NAME,
                     "there is no anchor '&%.80s' above this alias", name);
    }
    if (!found->node) {
        np_yaml_fail(r->file, r->cursor.place, NEAP_ERROR_CYCLE,
                     "the anchor '&%.80s' contains itself", name);
    }
    count(r, found->extent);
    attach(r, found->node, NULL, found->extent);
}

static void open_collection(reader *r, np_yaml_kind kind, const yaml_char_t *label,
                            const yaml_char_t *tag, bool is_flow)
{
    standard_tag(r, tag);
    frame opened = {.node = new_node(r, kind),
                    .anchor = declare_anchor(r, label),
                    .is_flow = is_flow,
                    .first_child = r->children.count,
                    .before = {r->total.values, r->total.bytes, 0}};
    count(r, (extent){.values = 1, .depth = 1});
    NP_PUSH(r->file->region, &r->frames, opened);
}

static void close_collection(reader *r)
{
    frame closed = r->frames.items[--r->frames.count];
    np_yaml_collect(r->file, closed.node, r->children.items + closed.first_child,
                    r->children.count - closed.first_child, closed.is_flow);
    r->children.count = closed.first_child;
    attach(r, closed.node, closed.anchor,
           (extent){r->total.values - closed.before.values, r->total.bytes - closed.before.bytes,
                    closed.before.depth + 1});
}

/* An empty document, such as a closing "---" begins, does not count. */
static void close_document(reader *r)
{
    const np_yaml *root = r->children.items[r->children.count - 1];
    if (root->kind == NP_YAML_SCALAR && root->as.text[0] == '\0') {
        r->children.count--;
    } else if (r->children.count > 1) {
        np_yaml_fail(r->file, root->start.place, NEAP_ERROR_SYNTAX,
                     "a second YAML document begins here, but a file holds one graph");
    }
}

static void take_event(reader *r)
{
    const yaml_event_t *e = &r->event;
    switch (e->type) {
    case YAML_SCALAR_EVENT:
        read_scalar(r);
        break;
    case YAML_ALIAS_EVENT:
        read_alias(r);
        break;
    case YAML_SEQUENCE_START_EVENT:
        open_collection(r, NP_YAML_LIST, e->data.sequence_start.anchor, e->data.sequence_start.tag,
                        e->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
        break;
    case YAML_MAPPING_START_EVENT:
        open_collection(r, NP_YAML_MAPPING, e->data.mapping_start.anchor, e->data.mapping_start.tag,
                        e->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
        break;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        close_collection(r);
        break;
    case YAML_DOCUMENT_END_EVENT:
        close_document(r);
        break;
    default:
        break;
    }
}

void np_yaml_check_size(np_yaml_file *file, uint64_t bytes)
{
    enum { MOST_BYTES = INT_MAX - 2 }; /* lines are ints, and the end has one of its own */
    size_t limit = file->load->context->limits.yaml_bytes;
    limit = limit < MOST_BYTES ? limit : MOST_BYTES;
    if (bytes > limit) {
        np_yaml_fail(file, (np_yaml_place){0}, NEAP_ERROR_LIMIT,
                     "%llu bytes of YAML are more than %zu (the limit yaml_bytes)",
                     (unsigned long long)bytes, limit);
    }
}

const np_yaml *np_yaml_document(np_yaml_file *file, const void *text, size_t bytes)
{
    np_yaml_check_size(file, bytes);
    np_text source = np_yaml_decode(file->region, text, bytes);
    reader *r = NP_NEW(file->region, reader, 1);
    r->file = file;
    r->limits = &file->load->context->limits;
    r->source = file->source = source.chars;
    r->cursor = (np_yaml_cursor){source.chars, {1, 1}};
    count_ahead(r, source.length);
    if (!yaml_parser_initialize(&r->parser)) {
        np_raise(&file->load->trap, NEAP_ERROR_MEMORY, "out of memory for the YAML parser");
    }
    np_region_defer(file->region, close_parser, r);
    yaml_parser_set_encoding(&r->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&r->parser, (const unsigned char *)source.chars, source.length);
    NP_RESERVE(file->region, &r->children);
    do {
        next_event(r);
        take_event(r);
    } while (r->event.type != YAML_STREAM_END_EVENT);
    return r->children.count > 0 ? r->children.items[0] : NULL;
}
