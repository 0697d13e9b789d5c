/* Parses expressions by precedence. Only nesting recurses, and that is limited. */
#include "formats/yaml/lexer.h"
#include "formats/yaml/operators.h"
#include "formats/yaml/terms.h"

#include <string.h>

typedef struct parser {
    np_yaml_file *file;
    np_lexer lexer;
    bool has_names;
    size_t depth;
} parser;

static void parse_binary(parser *p, np_precedence above, neap_parameter_kind slot);

static void parse_any(parser *p, neap_parameter_kind slot)
{
    parse_binary(p, NP_BINDS_ANY, slot);
}

static void expect(parser *p, const char *symbol, const char *what)
{
    if (!np_lexer_accept(&p->lexer, symbol)) {
        np_lexer_unexpected(&p->lexer, what);
    }
}

/* Passes the comma after an item. Returns whether the closing symbol came, and passes that too. */
static bool is_finished(parser *p, size_t items, const char *closing)
{
    if (items > 0 && !np_lexer_is(&p->lexer, closing)) {
        expect(p, ",", closing[0] == ')' ? "',' or ')'" : "',' or ']'");
    }
    return np_lexer_accept(&p->lexer, closing);
}

static bool is_name(const np_token *token)
{
    return token->kind == NP_TOKEN_WORD || token->kind == NP_TOKEN_NAME;
}

static np_yaml_entry *find_entry(const parser *p, const char *name)
{
    return p->has_names ? np_table_get_text(&p->file->names, name) : NULL;
}

static np_yaml_term *last_term(const parser *p)
{
    return &p->file->terms.items[p->file->terms.count - 1];
}

static bool ends_argument(const parser *p)
{
    return p->lexer.token.kind == NP_TOKEN_END || strchr(",)]", p->lexer.token.start[0]);
}

static void parse_list(parser *p, np_yaml_place place, neap_parameter_kind slot)
{
    size_t count = 0;
    for (; !is_finished(p, count, "]"); count++) {
        parse_any(p, np_slot_of_items(slot));
    }
    np_yaml_emit_list(p->file, place, count, ends_argument(p) ? slot : NEAP_OPERAND);
}

static void parse_call(parser *p, const np_token *name)
{
    np_yaml_term call = np_yaml_callee(p->file, name->text, name->place);
    for (size_t position = 0; !is_finished(p, call.count, ")"); call.count++) {
        np_token first = p->lexer.token;
        const char *rest = np_lexer_rest(&p->lexer);
        if (is_name(&first) && rest[0] == '=' && rest[1] != '=') {
            np_lexer_next(&p->lexer);
            np_lexer_next(&p->lexer);
            parse_any(p, np_yaml_slot_named(p->file, &call, first.text, first.place));
            np_yaml_name_argument(p->file, first.text);
        } else {
            parse_any(p, np_yaml_slot_at(&call, position++));
        }
    }
    np_yaml_emit(p->file, call);
}

/* What a word that is a whole argument means where the operation expects a word. */
static bool read_slot_word(const parser *p, const char *word, neap_parameter_kind slot,
                           neap_arg *literal)
{
    if (!ends_argument(p)) {
        return false;
    }
    if (np_slot_takes_words(slot)) {
        *literal = neap_arg_text(word);
        return true;
    }
    return slot == NEAP_ATTRIBUTE_BOOL && np_boolean_word(word, literal);
}

static void parse_name(parser *p, const np_token *name, neap_parameter_kind slot)
{
    bool is_bare = name->kind == NP_TOKEN_WORD;
    np_yaml_entry *entry = find_entry(p, name->text);
    neap_arg literal = neap_arg_of(NEAP_ARG_NONE);
    if (is_bare && (read_slot_word(p, name->text, slot, &literal) ||
                    (!entry && np_literal_word(name->text, &literal)))) {
        np_yaml_emit_literal(p->file, name->place, literal);
    } else if (!p->has_names) {
        np_yaml_fail(p->file, name->place, NEAP_ERROR_SYNTAX,
                     "expected a number, but found '%.80s'", name->start);
    } else {
        if (!entry) {
            np_yaml_report_name(p->file, name->text, name->start, name->place);
        }
        np_yaml_emit(p->file, (np_yaml_term){NP_TERM_NAME, name->place, .as.entry = entry});
    }
}

static void parse_dotted_literal(parser *p, np_yaml_place place)
{
    neap_arg literal;
    if (p->lexer.token.kind != NP_TOKEN_WORD || !np_literal_word(p->lexer.token.text, &literal)) {
        np_lexer_unexpected(&p->lexer, "'.inf' or '.nan'");
    }
    np_lexer_next(&p->lexer);
    np_yaml_emit_literal(p->file, place, literal);
}

static void parse_primary(parser *p, neap_parameter_kind slot)
{
    np_token token = p->lexer.token;
    if (slot == NEAP_ATTRIBUTE_GRAPH && (is_name(&token) || token.kind == NP_TOKEN_TEXT)) {
        np_lexer_next(&p->lexer);
        np_yaml_emit_graph(p->file, token.place, token.text);
    } else if (np_lexer_accept(&p->lexer, "(")) {
        parse_any(p, slot);
        expect(p, ")", "an operator or ')'");
    } else if (np_lexer_accept(&p->lexer, "[")) {
        parse_list(p, token.place, slot);
    } else if (np_lexer_accept(&p->lexer, ".")) {
        parse_dotted_literal(p, token.place);
    } else if (token.kind == NP_TOKEN_NUMBER || token.kind == NP_TOKEN_TEXT) {
        np_lexer_next(&p->lexer);
        np_yaml_emit_literal(p->file, token.place,
                             token.kind == NP_TOKEN_TEXT ? neap_arg_text(token.text)
                                                         : token.number);
    } else if (is_name(&token)) {
        np_lexer_next(&p->lexer);
        if (p->has_names && np_lexer_accept(&p->lexer, "(")) {
            parse_call(p, &token);
        } else {
            parse_name(p, &token, slot);
        }
    } else {
        np_lexer_unexpected(&p->lexer, "a value");
    }
}

/* Adds a bound to the notation. One that is computed stays among the terms, and gives 1. */
static size_t parse_bound(parser *p, np_text *notation, bool is_first)
{
    const np_token *token = &p->lexer.token;
    bool is_new_axis = token->kind == NP_TOKEN_WORD && np_same_word(token->text, "newaxis") &&
                       !find_entry(p, token->text);
    if (is_new_axis) {
        np_yaml_emit_literal(p->file, token->place, neap_arg_of(NEAP_ARG_NONE));
        np_lexer_next(&p->lexer);
    } else {
        parse_any(p, NEAP_OPERAND);
    }
    const np_yaml_term *bound = last_term(p);
    neap_arg_kind kind = bound->kind == NP_TERM_LITERAL ? bound->as.literal.kind : NEAP_ARG_VALUE;
    if (bound->kind == NP_TERM_LIST || kind == NEAP_ARG_TEXT || kind == NEAP_ARG_BOOL) {
        np_yaml_fail(p->file, bound->place, NEAP_ERROR_TYPE,
                     "a subscript takes integers and ranges; gather(x, indices) takes a list");
    }
    if (kind == NEAP_ARG_INT) {
        np_text_print(notation, "%lld", (long long)bound->as.literal.as.integer);
    } else if (kind != NEAP_ARG_NONE) {
        np_text_print(notation, "?");
        return 1;
    } else if (is_first && !np_lexer_is(&p->lexer, ":")) {
        np_text_print(notation, "None");
    }
    p->file->terms.count--;
    return 0;
}

/* One of "...", "i" and "start:stop:step". Returns the number of its computed bounds. */
static size_t parse_range(parser *p, np_text *notation)
{
    if (np_lexer_accept(&p->lexer, "...")) {
        np_text_print(notation, "...");
        return 0;
    }
    size_t computed = np_lexer_is(&p->lexer, ":") ? 0 : parse_bound(p, notation, true);
    for (int colons = 0; colons < 2 && np_lexer_accept(&p->lexer, ":"); colons++) {
        np_text_print(notation, ":");
        if (!strchr(":,]", p->lexer.token.start[0])) {
            computed += parse_bound(p, notation, false);
        }
    }
    return computed;
}

static void parse_subscript(parser *p, np_yaml_place place)
{
    size_t notation_term = p->file->terms.count;
    np_yaml_emit_literal(p->file, place, neap_arg_text(""));
    np_text notation = {.region = p->file->region};
    size_t computed = 0;
    do {
        np_text_print(&notation, "%s", notation.length > 0 ? ", " : "");
        computed += parse_range(p, &notation);
    } while (!is_finished(p, 1, "]"));
    p->file->terms.items[notation_term].as.literal = neap_arg_text(notation.chars);

    np_yaml_term call = {NP_TERM_OPERATION, place, computed > 0 ? 3 : 2};
    np_yaml_check(p->file, place,
                  neap_operation_find("slice", &call.as.operation, &p->file->load->error));
    if (computed > 0) {
        np_yaml_emit_list(p->file, place, computed, NEAP_ATTRIBUTE_INTS);
        np_yaml_name_argument(p->file, "bounds");
    }
    np_yaml_emit(p->file, call);
}

static void parse_result(parser *p)
{
    np_token token = p->lexer.token;
    if (token.kind == NP_TOKEN_NUMBER && token.number.kind == NEAP_ARG_INT) {
        token.text = np_region_print(p->file->region, "%lld", (long long)token.number.as.integer);
    } else if (!is_name(&token)) {
        np_lexer_unexpected(&p->lexer, "the name or position of a result");
    }
    np_lexer_next(&p->lexer);
    np_yaml_emit(p->file, (np_yaml_term){NP_TERM_RESULT, token.place, 1,
                                         .as.result = {token.text, !is_name(&token)}});
}

static void parse_postfix(parser *p, neap_parameter_kind slot)
{
    parse_primary(p, slot);
    for (;;) {
        np_yaml_place place = p->lexer.token.place;
        if (np_lexer_accept(&p->lexer, "[")) {
            parse_subscript(p, place);
        } else if (np_lexer_accept(&p->lexer, ".")) {
            parse_result(p);
        } else {
            return;
        }
    }
}

static void emit_operator(parser *p, const np_operator *sign, np_yaml_place place)
{
    size_t count = sign->precedence == NP_BINDS_UNARY ? 1 : 2;
    np_yaml_term *right = last_term(p);
    np_yaml_term *left = right + 1 - count;
    if (right->kind == NP_TERM_LITERAL && left->kind == NP_TERM_LITERAL) {
        neap_arg folded = np_operator_fold(sign, left->as.literal, right->as.literal);
        if (folded.kind != NEAP_ARG_NONE) {
            left->as.literal = folded;
            left->place = count == 1 ? place : left->place;
            p->file->terms.count -= count - 1;
            return;
        }
    }
    np_yaml_emit(p->file, (np_yaml_term){NP_TERM_OPERATOR, place, count, .as.sign = sign});
}

static const np_operator *operator_here(const parser *p, bool is_unary)
{
    const np_token *token = &p->lexer.token;
    bool is_word = token->kind == NP_TOKEN_WORD && !(is_unary && find_entry(p, token->text));
    return is_word || token->kind == NP_TOKEN_SYMBOL ? np_operator_find(token->text, is_unary)
                                                     : NULL;
}

/* The digits of the lowest integer do not fit without their sign. */
static void keep_lowest_integer(np_lexer *lexer)
{
    static const char digits[] = "9223372036854775808";
    if (lexer->at - lexer->token.start == sizeof digits - 1 &&
        strncmp(lexer->token.start, digits, sizeof digits - 1) == 0) {
        lexer->token.number = neap_arg_int(INT64_MIN);
    }
}

static void parse_unary(parser *p, neap_parameter_kind slot)
{
    np_lexer_accept(&p->lexer, "+");
    np_yaml_place place = p->lexer.token.place;
    const np_operator *sign = operator_here(p, true);
    if (!sign) {
        parse_postfix(p, slot);
        return;
    }
    np_lexer_next(&p->lexer);
    keep_lowest_integer(&p->lexer);
    parse_binary(p, NP_BINDS_UNARY, NEAP_OPERAND);
    emit_operator(p, sign, place);
}

/* Takes every operator that binds more tightly than `above`. */
static void parse_binary(parser *p, np_precedence above, neap_parameter_kind slot)
{
    size_t limit = p->file->load->context->limits.expression_nesting;
    if (p->depth++ > limit) {
        np_yaml_fail(p->file, p->lexer.token.place, NEAP_ERROR_LIMIT,
                     "the expression nests deeper than %zu levels (the limit expression_nesting)",
                     limit);
    }
    parse_unary(p, slot);
    bool has_compared = false;
    for (const np_operator *sign; (sign = operator_here(p, false)) && sign->precedence > above;) {
        np_yaml_place place = p->lexer.token.place;
        if (has_compared && sign->precedence == NP_BINDS_COMPARISON) {
            np_yaml_fail(p->file, place, NEAP_ERROR_SYNTAX,
                         "comparisons do not chain; write 'a < b and b < c'");
        }
        has_compared = sign->precedence == NP_BINDS_COMPARISON;
        np_lexer_next(&p->lexer);
        parse_binary(p, sign->precedence == NP_BINDS_POWER ? NP_BINDS_UNARY : sign->precedence,
                     NEAP_OPERAND);
        emit_operator(p, sign, place);
    }
    p->depth--;
}

void np_yaml_parse_expression(np_yaml_file *file, const np_yaml *scalar, neap_parameter_kind slot,
                              bool has_names)
{
    parser p = {.file = file, .lexer = np_lexer_open(file, scalar), .has_names = has_names};
    parse_any(&p, slot);
    if (p.lexer.token.kind != NP_TOKEN_END) {
        np_lexer_unexpected(&p.lexer, has_names ? "an operator" : "the end of the number");
    }
}
