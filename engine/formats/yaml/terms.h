/* Turns definitions into terms, which are appended to the file's. A `slot` is the kind of the
 * parameter that a value is for, and decides what a bare word means. */
#ifndef NP_FORMATS_YAML_TERMS_H
#define NP_FORMATS_YAML_TERMS_H

#include "formats/yaml/document.h"

void np_yaml_emit(np_yaml_file *file, np_yaml_term term);
void np_yaml_emit_literal(np_yaml_file *file, np_yaml_place place, neap_arg literal);
void np_yaml_emit_list(np_yaml_file *file, np_yaml_place place, size_t count,
                       neap_parameter_kind slot);

/* An item of `graphs`, as an attribute. */
void np_yaml_emit_graph(np_yaml_file *file, np_yaml_place place, const char *name);

/* The slot of a list's items. */
neap_parameter_kind np_slot_of_items(neap_parameter_kind slot);

/* Makes the latest value a named argument. */
void np_yaml_name_argument(np_yaml_file *file, const char *keyword);

/* The term that calls a subgraph or an operation, without its count. Reports an unknown name. */
np_yaml_term np_yaml_callee(np_yaml_file *file, const char *name, np_yaml_place place);

/* The slot of a call's argument. The second reports an unknown name. */
neap_parameter_kind np_yaml_slot_at(const np_yaml_term *call, size_t position);
neap_parameter_kind np_yaml_slot_named(np_yaml_file *file, const np_yaml_term *call,
                                       const char *keyword, np_yaml_place place);

/* The name of an operation's result, or its position where it has none. */
const char *np_yaml_result_name(np_region *region, const neap_operation *operation, size_t index);

/* Whether a bare word is a type, a choice or text there, and not the user's name. */
bool np_slot_takes_words(neap_parameter_kind slot);

/* Reads true, false, yes, no, on and off. */
bool np_boolean_word(const char *word, neap_arg *literal);

/* Reads true, false, inf, nan, null and none. A name of the user's hides these, but not their
 * spellings with a dot in front. */
bool np_literal_word(const char *word, neap_arg *literal);

/* Reports a name that is not declared. `rest` is the text from the name on. */
void np_yaml_report_name(np_yaml_file *file, const char *name, const char *rest,
                         np_yaml_place place);

/* A scalar's expression, which may use the user's names or not. */
void np_yaml_parse_expression(np_yaml_file *file, const np_yaml *scalar, neap_parameter_kind slot,
                              bool has_names);

/* A node, as an expression or a mapping; and an output's value. */
void np_yaml_parse_node(np_yaml_file *file, const np_yaml *definition);
void np_yaml_parse_output(np_yaml_file *file, const np_yaml *definition);

/* A number or nested lists of them: only literals and lists come of it. */
void np_yaml_parse_numbers(np_yaml_file *file, const np_yaml *numbers, neap_parameter_kind slot);

#endif
