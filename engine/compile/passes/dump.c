#include "compile/passes/passes.h"

#include "ir/constants.h"

static void write_details(np_builder *b, np_text *text, const np_value *value)
{
    double number;
    char spelt[NP_NUMBER_TEXT];
    if (value->kind == NP_MAP) {
        np_text_print(text, " %s",
                      nk_opcode_name(((const np_map_details *)value->details)->opcode));
    } else if (value->kind == NP_CONSTANT && np_is_uniform(value, &number)) {
        neap_type type = neap_type_is_float(value->type) ? value->type : NEAP_F64;
        np_text_print(text, " %s", np_format_float(number, type, spelt));
    } else if (value->kind == NP_VIEW) {
        np_affine walk = np_affine_of_view(value);
        np_text_print(text, " from %s by [", np_dim_text(b, walk.offset));
        for (int axis = 0; axis < value->shape.rank; axis++) {
            np_text_print(text, "%s%s", axis ? ", " : "", np_dim_text(b, walk.strides[axis]));
        }
        np_text_print(text, "]");
    }
}

const char *np_module_text(np_module *module)
{
    np_builder *b = &module->builder;
    np_text text = {.region = b->region};
    for (size_t id = 0; id < b->values.count; id++) {
        const np_value *value = b->values.items[id];
        np_text_print(&text, "%%%zu: %s = %s", id, np_value_text(b, value),
                      np_primitive_name(value->kind));
        write_details(b, &text, value);
        for (int i = 0; i < value->operand_count; i++) {
            np_text_print(&text, " %%%zu", value->operands[i]->id);
        }
        const neap_site *site = &value->origin->site;
        np_text_print(&text, "  # %s", site->node ? site->node : value->origin->operation);
        np_text_print(&text, site->line ? ", line %d\n" : "\n", site->line);
    }
    np_text_print(&text, "outputs");
    for (size_t i = 0; i < module->output_count; i++) {
        np_text_print(&text, " %%%zu", module->outputs[i]->id);
    }
    np_text_print(&text, "\n");
    return text.chars;
}
