#include "formats/yaml/fields.h"

#include <string.h>

bool np_yaml_is_null(const np_yaml *node)
{
    return !node || (node->kind == NP_YAML_SCALAR && !node->quote &&
                     (node->as.text[0] == '\0' || np_word_index("~|null", node->as.text) >= 0));
}

void np_yaml_unexpected(np_yaml_file *file, const np_yaml *node, const char *what)
{
    const char *found = node->kind == NP_YAML_LIST      ? "a list"
                        : node->kind == NP_YAML_MAPPING ? "a mapping"
                        : node->as.text[0] == '\0'
                            ? "nothing"
                            : np_region_print(file->region, "'%.80s'", node->as.text);
    np_yaml_fail(file, node->start.place, NEAP_ERROR_SYNTAX, "expected %s, but found %s", what,
                 found);
}

const char *np_yaml_text(np_yaml_file *file, const np_yaml *node, const char *what)
{
    if (node->kind != NP_YAML_SCALAR || (node->as.text[0] == '\0' && !node->quote)) {
        np_yaml_unexpected(file, node, what);
    }
    if (node->is_cut) {
        np_yaml_fail(file, node->start.place, NEAP_ERROR_SYNTAX,
                     "inside { } or [ ], YAML ends '%.80s' at the comma; quote this expression",
                     node->as.text);
    }
    return node->as.text;
}

neap_type np_yaml_type(np_yaml_file *file, const np_yaml *node)
{
    const char *name = np_yaml_text(file, node, "a type");
    neap_type type = neap_type_parse(name);
    if (type == NEAP_NO_TYPE) {
        np_suggestion suggestion = {.word = name};
        np_text known = {.region = file->region};
        for (neap_type t = NEAP_BOOL; t <= NEAP_F64; t++) {
            np_suggest(&suggestion, neap_type_name(t));
            np_text_print(&known, " %s", neap_type_name(t));
        }
        np_yaml_fail(file, node->start.place, NEAP_ERROR_TYPE,
                     "unknown type '%.80s' (the types are%s)%s", name, known.chars,
                     suggestion.text);
    }
    return type;
}

bool np_yaml_is_extension(const np_yaml *key)
{
    return key->kind == NP_YAML_SCALAR && np_lower(key->as.text[0]) == 'x' &&
           key->as.text[1] == '-';
}

void np_yaml_report_repeat(np_yaml_file *file, const np_yaml_pair *pair, const np_yaml *earlier)
{
    if (!pair->is_merged) {
        np_yaml_report(file, pair->key->start.place, NEAP_ERROR_NAME,
                       "the key '%.200s' is here twice, on line %d and on line %d",
                       pair->key->as.text, earlier->start.place.line, pair->key->start.place.line);
    }
}

static const np_yaml_pair *find_pair(const np_yaml *mapping, const char *key)
{
    for (size_t i = 0; i < mapping->count; i++) {
        if (np_same_word(mapping->as.pairs[i].key->as.text, key)) {
            return &mapping->as.pairs[i];
        }
    }
    return NULL;
}

const np_yaml *np_yaml_field(const np_yaml *mapping, const char *key)
{
    const np_yaml_pair *pair = find_pair(mapping, key);
    return pair ? pair->value : NULL;
}

/* A misspelt key still stands in for the one that it resembles, or else all that it declares would
 * be reported as missing too. */
static void report_unknown(np_yaml_file *file, const np_yaml_pair *pair, const char *const *keys,
                           const np_yaml **values)
{
    const char *name = pair->key->as.text;
    np_suggestion suggestion = {.word = name};
    np_text known = {.region = file->region};
    for (size_t k = 0; keys[k]; k++) {
        np_suggest(&suggestion, keys[k]);
        np_text_print(&known, k ? ", %s" : "; the keys here are %s", keys[k]);
    }
    const char *hint = suggestion.text[0] ? suggestion.text : known.chars;
    if (strchr(name, ':')) {
        hint = "; YAML needs a space after ':'";
    }
    np_yaml_report(file, pair->key->start.place, NEAP_ERROR_NAME, "unknown key '%.80s'%s", name,
                   hint);
    for (size_t k = 0; keys[k]; k++) {
        if (!values[k] && strstr(suggestion.text, np_region_print(file->region, "'%s'", keys[k]))) {
            values[k] = pair->value;
        }
    }
}

void np_yaml_fields(np_yaml_file *file, const np_yaml *mapping, const char *const *keys,
                    const np_yaml **values)
{
    const np_yaml_pair *found[NP_YAML_MAX_FIELDS] = {0};
    for (size_t k = 0; keys[k]; k++) {
        found[k] = find_pair(mapping, keys[k]);
        values[k] = found[k] ? found[k]->value : NULL;
    }
    for (size_t i = 0; i < mapping->count; i++) {
        const np_yaml_pair *pair = &mapping->as.pairs[i];
        size_t k = 0;
        while (keys[k] && !(found[k] && np_same_word(keys[k], pair->key->as.text))) {
            k++;
        }
        if (keys[k] && found[k] != pair) {
            np_yaml_report_repeat(file, pair, found[k]->key);
        } else if (!keys[k] && !np_yaml_is_extension(pair->key)) {
            report_unknown(file, pair, keys, values);
        }
    }
}
