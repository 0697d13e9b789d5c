/* Spells text, names and numbers so that the loader reads them back exactly. */
#ifndef NP_FORMATS_YAML_SPELLING_H
#define NP_FORMATS_YAML_SPELLING_H

#include "base/text.h"
#include <neap/tensor.h>

/* Any bytes as one YAML scalar, in quotes unless it is safe without. */
void np_spell_scalar(np_text *out, const char *text, bool is_in_flow);

/* A line of a section up to its value: "  KEY: ". */
void np_spell_key(np_text *out, const char *key);

/* Within an expression: text between quotes or backticks, and a name in them if it needs that. */
void np_spell_quoted(np_text *out, const char *text, char quote);
void np_spell_name(np_text *out, const char *name);

/* A float always looks like one. */
void np_spell_float(np_text *out, double number, neap_type type);

/* The elements as nested lists. */
void np_spell_elements(np_text *out, const neap_tensor *tensor);

#endif
