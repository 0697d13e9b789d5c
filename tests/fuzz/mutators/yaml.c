/* Changes graphs and expressions word by word. */
#include "mutators.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct word {
    size_t at, length;
    char text[48];
} word;

typedef bool word_test(const draft *d, const word *w);

static bool is_number(const draft *d, const word *w)
{
    (void)d;
    return isdigit((uint8_t)w->text[0]);
}

static bool is_type(const draft *d, const word *w)
{
    (void)d;
    return neap_type_parse(w->text) != NEAP_NO_TYPE;
}

static bool is_called(const draft *d, const word *w)
{
    return d->bytes[w->at + w->length] == '(';
}

/* An input, a node or the like, at the start of its line. */
static bool is_declared(const draft *d, const word *w)
{
    return w->at >= 3 && memcmp(d->bytes + w->at - 3, "\n  ", 3) == 0 &&
           d->bytes[w->at + w->length] == ':';
}

static bool is_node(const draft *d, const word *w)
{
    const char *nodes = strstr(d->bytes, "nodes:");
    return is_declared(d, w) && nodes && nodes < d->bytes + w->at;
}

/* Any of the words before `end` that pass the test. Its length is 0 if there is none. */
static word choose_word(const draft *d, size_t end, word_test *test)
{
    word chosen = {0, 0, "x"};
    size_t seen = 0;
    for (word w = {0}; w.at < end; w.at += w.length + 1) {
        const char *start = d->bytes + w.at;
        for (w.length = 0; isalnum((uint8_t)start[w.length]) || start[w.length] == '_';) {
            w.length++;
        }
        if (w.length > 0 && w.length < sizeof w.text) {
            memcpy(w.text, start, w.length);
            w.text[w.length] = '\0';
            chosen = test(d, &w) && fuzz_pick(d->seed, ++seen) == 0 ? w : chosen;
        }
    }
    return chosen;
}

static void replace(draft *d, word w, const char *text)
{
    if (w.length > 0) {
        draft_splice(d, w.at, w.length, text, strlen(text));
    }
}

static void change_number(draft *d)
{
    static const char *const others[] = {"H",     "W",   "p",   "0.5",   "1e30",
                                         "1e-40", "inf", "nan", "H * W", "H - 1"};
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRId64, odd_integer(d->seed));
    replace(d, choose_word(d, d->size, is_number),
            fuzz_pick(d->seed, 6) ? number : PICK(d->seed, others));
}

static void change_type(draft *d)
{
    replace(d, choose_word(d, d->size, is_type),
            neap_type_name(NEAP_BOOL + fuzz_pick(d->seed, NEAP_F64)));
}

/* For one of the same family. */
static void change_operation(draft *d)
{
    word call = choose_word(d, d->size, is_called);
    const neap_operation *old;
    const neap_operation *fresh = any_operation(d->seed);
    bool is_known = neap_operation_find(call.text, &old, NULL) == NEAP_OK;
    while (is_known && neap_operation_family(old) != neap_operation_family(fresh)) {
        fresh = any_operation(d->seed);
    }
    replace(d, call, fresh->name);
}

/* Where the argument or the list of them that begins at `at` ends: at a stop outside brackets. */
static size_t skip_to(const draft *d, size_t at, const char *stops)
{
    for (int depth = 0; at < d->size && (depth > 0 || !strchr(stops, d->bytes[at])); at++) {
        char c = d->bytes[at];
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    }
    return at;
}

static void set_argument(draft *d)
{
    word call = choose_word(d, d->size, is_called);
    const neap_operation *operation;
    if (call.length == 0 || neap_operation_find(call.text, &operation, NULL) != NEAP_OK) {
        return;
    }
    const neap_parameter *parameter = any_parameter(operation, d->seed);
    draft made = {.seed = d->seed};
    draft_append(&made, ", %s=", parameter->name);
    size_t end = skip_to(d, call.at + call.length + 1, ")\n");
    const char *given = strstr(d->bytes + call.at, made.bytes);
    size_t start = given && given < d->bytes + end ? (size_t)(given - d->bytes) : end;
    end = start < end ? skip_to(d, start + 1, ",)\n") : end;
    append_argument(&made, parameter, choose_word(d, call.at, is_declared).text);
    draft_splice(d, start, end - start, made.bytes, made.size);
}

/* A node gets a new name, and the old one goes to a formula that reads it. */
static void insert_node(draft *d)
{
    word node = choose_word(d, d->size, is_node);
    char name[16];
    (void)snprintf(name, sizeof name, "n%zu", fuzz_pick(d->seed, 1000));
    draft made = {.seed = d->seed};
    draft_append(&made, "\n  %s: ", node.text);
    append_formula(&made, name, choose_word(d, node.at, is_declared).text);
    draft_splice(d, node.at + strcspn(d->bytes + node.at, "\n"), 0, made.bytes, made.size);
    replace(d, node, name);
}

/* A node becomes a formula of earlier ones, or just one of them. */
static void replace_node(draft *d)
{
    word node = choose_word(d, d->size, is_node);
    word subject = choose_word(d, node.at, is_declared);
    draft made = {.seed = d->seed};
    draft_append(&made, "%s: ", node.text);
    if (fuzz_pick(d->seed, 3)) {
        append_formula(&made, subject.text, choose_word(d, node.at, is_declared).text);
    } else {
        draft_append(&made, "%s", subject.text);
    }
    node.length = node.length ? strcspn(d->bytes + node.at, "\n") : 0;
    replace(d, node, made.bytes);
}

static void insert_after(draft *d, const char *marker, const draft *made)
{
    const char *found = strstr(d->bytes, marker);
    if (found) {
        draft_splice(d, (size_t)(found - d->bytes) + strlen(marker), 0, made->bytes, made->size);
    }
}

static void add_output(draft *d)
{
    draft made = {.seed = d->seed};
    draft_append(&made, "%s, ", choose_word(d, d->size, is_declared).text);
    insert_after(d, "outputs: [", &made);
}

/* The name is the seed of the run. */
static void rename_graph(draft *d)
{
    char line[32];
    size_t old = strncmp(d->bytes, "name:", strlen("name:")) == 0 ? strcspn(d->bytes, "\n") : 0;
    int length = snprintf(line, sizeof line, "name: g%zu\n", fuzz_pick(d->seed, 100000));
    draft_splice(d, 0, old, line, (size_t)length - (old > 0));
}

void mutate_yaml(draft *d)
{
    static void (*const changes[])(draft *) = {change_number, change_number,    change_number,
                                               change_type,   change_operation, set_argument,
                                               set_argument,  insert_node,      insert_node,
                                               replace_node,  add_output,       generate_graph};
    PICK(d->seed, changes)(d);
    if (fuzz_pick(d->seed, 2)) {
        rename_graph(d);
    }
}

static void wrap_expression(draft *d)
{
    static const char *const names[] = {"x",        "i",       "p", "c", "`a b`",
                                        "edges.dy", "parts.2", "W", "2"};
    draft made = {.seed = d->seed};
    draft_splice(d, 0, 0, "(", 1);
    draft_append(d, ")");
    append_formula(&made, d->size < 200 && fuzz_pick(d->seed, 4) ? d->bytes : PICK(d->seed, names),
                   PICK(d->seed, names));
    *d = made;
}

void mutate_expression(draft *d)
{
    static void (*const changes[])(draft *) = {change_number, change_operation, set_argument,
                                               wrap_expression};
    PICK(d->seed, changes)(d);
}
