/* Finds all that a model needs and Neap lacks, and words it as one error. */
#include "formats/onnx/operators.h"

#include <string.h>

/* The nodes or inputs that have one problem. */
typedef struct group {
    const char *problem;
    const char *noun;
    np_onnx_names names;
} group;

typedef struct findings {
    np_onnx_importer *importer;
    np_table by_problem;
    NP_LIST(group *) groups;
    size_t largest;
} findings;

static void note(findings *found, const char *problem, const char *noun, const char *name)
{
    np_region *region = found->importer->region;
    void **place = np_table_place_text(&found->by_problem, region, problem);
    if (!*place) {
        *place = np_region_copy(region, &(group){problem, noun}, sizeof(group));
        NP_PUSH(region, &found->groups, *place);
    }
    group *same = *place;
    NP_PUSH(region, &same->names, name);
    found->largest = same->names.count > found->largest ? same->names.count : found->largest;
}

/* Each of these gives words for what Neap lacks, or NULL. */
static const char *lacking_type(np_region *region, int64_t data_type)
{
    return np_onnx_type(data_type) != NEAP_NO_TYPE
               ? NULL
               : np_region_print(region, "the type %s", np_onnx_type_name(data_type));
}

static const char *lacking_in_tensor(np_region *region, const np_onnx_tensor *tensor)
{
    return tensor->sparse ? "a sparse tensor" : lacking_type(region, tensor->data_type);
}

static const char *lacking_in_input(np_region *region, const np_onnx_input *input)
{
    if (!input->is_tensor) {
        return "a value that is not a tensor";
    }
    return input->rank > NEAP_MAX_RANK ? "a rank above the limit of 8"
                                       : lacking_type(region, input->data_type);
}

static const char *lacking_in_value(const np_onnx_importer *importer, const char *name)
{
    const np_onnx_value *value = name[0] ? np_table_get_text(&importer->values, name) : NULL;
    if (value && value->initializer) {
        return lacking_in_tensor(importer->region, value->initializer);
    }
    return value && value->input ? lacking_in_input(importer->region, value->input) : NULL;
}

static const char *lacking_in_attribute(np_region *region, const np_onnx_attribute *attribute)
{
    if (attribute->kind == NP_ONNX_TENSOR) {
        np_onnx_tensor tensor = np_onnx_attribute_tensor(attribute);
        return lacking_in_tensor(region, &tensor);
    }
    if (attribute->kind == NP_ONNX_INT &&
        np_word_index("to|output_dtype|output_datatype", attribute->name) >= 0) {
        int64_t data_type = np_onnx_attribute_arg(attribute).as.integer;
        return data_type ? lacking_type(region, data_type) : NULL;
    }
    if (np_word_index("value_string|value_strings", attribute->name) >= 0) {
        return "the type string";
    }
    return strcmp(attribute->name, "sparse_value") == 0 ? "a sparse tensor" : NULL;
}

static const char *lacking_in_node(const np_onnx_importer *importer, const np_onnx_node *node)
{
    const char *lacking = NULL;
    for (size_t i = 0; !lacking && i < node->inputs.count; i++) {
        lacking = lacking_in_value(importer, node->inputs.items[i]);
    }
    for (size_t i = 0; !lacking && i < node->attributes.count; i++) {
        lacking = lacking_in_attribute(importer->region, &node->attributes.items[i]);
    }
    return lacking;
}

static void check_node(findings *found, const np_onnx_node *node)
{
    np_onnx_importer *importer = found->importer;
    np_region *region = importer->region;
    importer->site.node = node->name;
    const char *detail = "";
    if (np_onnx_find_operator(importer, node)) {
        const char *lacking = lacking_in_node(importer, node);
        if (!lacking) {
            return;
        }
        detail = np_region_print(region, " with %s", lacking);
    } else if (!node->domain[0] &&
               (node->opset < NP_ONNX_FIRST_OPSET || node->opset > NP_ONNX_LAST_OPSET)) {
        detail = np_region_print(region, ", outside opsets %d to %d,", NP_ONNX_FIRST_OPSET,
                                 NP_ONNX_LAST_OPSET);
    }
    note(found,
         np_region_print(region, "%.100s%s%.100s (opset %lld)%s", node->domain,
                         node->domain[0] ? "." : "", node->op_type, (long long)node->opset, detail),
         "node", node->name);
}

static void check_port(findings *found, const char *noun, const char *name)
{
    const char *lacking = lacking_in_value(found->importer, name);
    if (lacking) {
        note(found, np_region_print(found->importer->region, "an %s with %s", noun, lacking), noun,
             name);
    }
}

/* A line for each problem, with at most `most_names` names. False if they do not all fit. */
static bool describe(const findings *found, size_t most_names, neap_error *error)
{
    np_text text = np_text_over(error->message, sizeof error->message);
    for (size_t i = 0; i < found->groups.count && !np_text_is_full(&text); i++) {
        const group *each = found->groups.items[i];
        size_t count = each->names.count;
        np_text_print(&text, "%s%s%s%s is not supported: %s%s", i ? "\n" : "", error->file,
                      error->file[0] ? ": " : "", each->problem, each->noun, count > 1 ? "s" : "");
        for (size_t k = 0; k < count && k < most_names && !np_text_is_full(&text); k++) {
            np_text_print(&text, "%s '%.200s'", k ? "," : "", each->names.items[k]);
        }
        if (count > most_names) {
            np_text_print(&text, " and %zu more", count - most_names);
        }
    }
    return !np_text_is_full(&text);
}

void np_onnx_check_support(np_onnx_importer *importer)
{
    const np_onnx_model *model = &importer->model;
    findings found = {importer};
    for (size_t i = 0; i < model->nodes.count; i++) {
        check_node(&found, &model->nodes.items[i]);
    }
    for (size_t i = 0; i < model->inputs.count; i++) {
        if (np_onnx_find_value(importer, model->inputs.items[i].name)->input) {
            check_port(&found, "input", model->inputs.items[i].name);
        }
    }
    for (size_t i = 0; i < model->outputs.count; i++) {
        check_port(&found, "output", model->outputs.items[i]);
    }
    importer->site.node = found.groups.count ? found.groups.items[0]->names.items[0] : NULL;
    if (found.groups.count == 0) {
        return;
    }
    np_trap *trap = importer->region->trap;
    neap_error_set(trap->error, NEAP_ERROR_UNSUPPORTED, &importer->site, "unsupported");
    size_t most_names = found.largest;
    while (trap->error && !describe(&found, most_names, trap->error) && most_names > 1) {
        most_names -= 1 + most_names / 8;
    }
    np_propagate(trap, NEAP_ERROR_UNSUPPORTED);
}
