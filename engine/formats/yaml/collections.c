/* What libyaml leaves undone in lists and mappings: duplicate keys, merge keys, and noticing an
 * expression that it cut into pieces. */
#include "formats/yaml/fields.h"

#include <string.h>

typedef struct mapping_builder {
    np_yaml_file *file;
    np_table keys;
    NP_LIST(np_yaml_pair) pairs;
} mapping_builder;

static ptrdiff_t open_parentheses(const np_yaml *node)
{
    ptrdiff_t open = 0;
    if (node->kind == NP_YAML_SCALAR && !node->quote) {
        for (const char *c = node->as.text; *c; c++) {
            open += (*c == '(') - (*c == ')');
        }
    }
    return open;
}

/* `{p: 0,5}` has the second key 5, without a value. */
static bool is_fraction(const np_yaml *before, const np_yaml *key, const np_yaml *value)
{
    return before && before->kind == NP_YAML_SCALAR && !before->quote &&
           key->kind == NP_YAML_SCALAR && np_is_digit(key->start.at[0]) &&
           key->start.at[-1] == ',' && np_is_digit(key->start.at[-2]) &&
           value->kind == NP_YAML_SCALAR && !value->quote && !value->as.text[0] &&
           !strchr(before->as.text, ',');
}

/* `{y: clip(x, 0, 1)}` has three keys. This marks the first piece and drops the others, so that
 * the expression gets one error. It joins those of a decimal comma, for the same. An item is
 * `width` children. Returns how many children are left.
 */
static size_t drop_pieces(np_region *region, np_yaml **children, size_t count, size_t width)
{
    size_t kept = 0;
    np_yaml *first_piece = NULL;
    ptrdiff_t open = 0;
    for (size_t i = 0; i < count; i += width) {
        np_yaml *value = children[i + width - 1];
        if (open > 0) {
            first_piece->is_cut = true;
            open += open_parentheses(value) + (width > 1 ? open_parentheses(children[i]) : 0);
            continue;
        }
        if (width > 1 && is_fraction(first_piece, children[i], value)) {
            first_piece = children[kept - 1] = np_region_copy(region, first_piece, sizeof *value);
            first_piece->as.text =
                np_region_print(region, "%s,%s", first_piece->as.text, children[i]->as.text);
            continue;
        }
        memmove(children + kept, children + i, width * sizeof *children);
        kept += width;
        first_piece = value;
        open = width > 1 && np_yaml_is_extension(children[i]) ? 0 : open_parentheses(value);
    }
    return kept;
}

static void add_pair(mapping_builder *m, np_yaml_pair pair)
{
    np_region *scratch = &m->file->load->scratch;
    void **seen = np_table_place_text(&m->keys, scratch, pair.key->as.text);
    const np_yaml *earlier = *seen;
    if (!earlier) {
        *seen = (void *)pair.key;
        NP_PUSH(scratch, &m->pairs, pair);
    } else {
        np_yaml_report_repeat(m->file, &pair, earlier);
    }
}

static bool is_merge_key(const np_yaml *key)
{
    return key->kind == NP_YAML_SCALAR && !key->quote && strcmp(key->as.text, "<<") == 0;
}

static void merge(mapping_builder *m, const np_yaml *key, const np_yaml *value)
{
    bool is_list = value->kind == NP_YAML_LIST;
    for (size_t i = 0; i < (is_list ? value->count : 1); i++) {
        const np_yaml *other = is_list ? value->as.items[i] : value;
        if (other->kind != NP_YAML_MAPPING) {
            np_yaml_fail(m->file, key->start.place, NEAP_ERROR_SYNTAX,
                         "'<<' merges a mapping or a list of mappings");
        }
        for (size_t k = 0; k < other->count; k++) {
            add_pair(m, (np_yaml_pair){other->as.pairs[k].key, other->as.pairs[k].value, true});
        }
    }
}

static void collect_pairs(np_yaml_file *file, np_yaml *mapping, np_yaml **children, size_t count)
{
    mapping_builder m = {.file = file};
    np_region_reset(&file->load->scratch);
    m.pairs.capacity = count / 2;
    m.pairs.items = NP_NEW(&file->load->scratch, np_yaml_pair, m.pairs.capacity);
    np_table_reserve(&m.keys, &file->load->scratch, m.pairs.capacity);
    for (size_t i = 0; i < count; i += 2) {
        if (children[i]->kind != NP_YAML_SCALAR) {
            np_yaml_fail(file, children[i]->start.place, NEAP_ERROR_SYNTAX,
                         "YAML reads this as a key, but it is no name; if it is part of an "
                         "expression, quote this expression");
        }
        if (!is_merge_key(children[i])) {
            add_pair(&m, (np_yaml_pair){children[i], children[i + 1], false});
        }
    }
    for (size_t i = 0; i < count; i += 2) {
        if (is_merge_key(children[i])) {
            merge(&m, children[i], children[i + 1]);
        }
    }
    mapping->count = m.pairs.count;
    mapping->as.pairs =
        np_region_copy(file->region, m.pairs.items, m.pairs.count * sizeof *m.pairs.items);
}

void np_yaml_collect(np_yaml_file *file, np_yaml *collection, np_yaml **children, size_t count,
                     bool is_flow)
{
    bool is_mapping = collection->kind == NP_YAML_MAPPING;
    if (is_flow) {
        count = drop_pieces(file->region, children, count, is_mapping ? 2 : 1);
    }
    if (is_mapping) {
        collect_pairs(file, collection, children, count);
    } else {
        collection->count = count;
        collection->as.items = np_region_copy(file->region, children, count * sizeof *children);
    }
}
