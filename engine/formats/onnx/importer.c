#include "formats/onnx/importer.h"

#include "base/error.h"
#include "formats/onnx/in_place.h"
#include "formats/onnx/operators.h"
#include <neap/files.h>
#include <string.h>

np_onnx_value *np_onnx_find_value(np_onnx_importer *importer, const char *name)
{
    np_onnx_value *value = np_table_get_text(&importer->values, name);
    if (!value) {
        NP_ONNX_FAIL(importer, NEAP_ERROR_FORMAT,
                     "'%s' is not an input, an initializer or the output of a node", name);
    }
    return value;
}

const neap_value *np_onnx_share(np_onnx_importer *importer, neap_tensor *tensor)
{
    np_trap *trap = importer->region->trap;
    const neap_value *value = NULL;
    np_check(trap,
             np_graph_share(importer->graph, tensor, false, &importer->site, &value, trap->error));
    return value;
}

static neap_tensor *load_initializer(np_onnx_importer *importer, const np_onnx_tensor *stored)
{
    neap_graph *graph = importer->graph;
    neap_tensor *left =
        importer->file ? np_onnx_leave_tensor(stored, graph->context, importer->file) : NULL;
    return left ? left : np_onnx_load_tensor(stored, importer->site.file, &importer->loans, graph);
}

const np_onnx_value *np_onnx_use_value(np_onnx_importer *importer, const char *name)
{
    np_onnx_value *value = np_onnx_find_value(importer, name);
    if (!value->value) {
        const char *reader = importer->site.node;
        importer->site.node = name;
        neap_tensor *tensor = load_initializer(importer, value->initializer);
        value->value = np_onnx_share(importer, tensor);
        value->type = tensor->spec.type;
        importer->site.node = reader;
    }
    return value;
}

static void define(np_onnx_importer *importer, const char *name, np_onnx_value value)
{
    void **place = np_table_place_text(&importer->values, importer->region, name);
    if (*place) {
        NP_ONNX_FAIL(importer, NEAP_ERROR_FORMAT, "the model defines '%s' twice", name);
    }
    *place = np_region_copy(importer->region, &value, sizeof value);
}

/* The empty name stands for a value that is left out, so nothing may be found under it. */
static void define_values(np_onnx_importer *importer)
{
    const np_onnx_model *model = &importer->model;
    for (size_t i = 0; i < model->initializers.count; i++) {
        const np_onnx_tensor *tensor = &model->initializers.items[i];
        if (tensor->name[0]) {
            define(importer, tensor->name, (np_onnx_value){.initializer = tensor});
        }
    }
    for (size_t i = 0; i < model->inputs.count; i++) {
        const np_onnx_input *input = &model->inputs.items[i];
        if (!input->name[0]) {
            NP_ONNX_FAIL(importer, NEAP_ERROR_FORMAT, "the model's input %zu has no name", i + 1);
        }
        const np_onnx_value *known = np_table_get_text(&importer->values, input->name);
        if (!known || !known->initializer) {
            define(importer, input->name, (np_onnx_value){.input = input});
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        const np_onnx_node *node = &model->nodes.items[i];
        importer->site.node = node->name;
        for (size_t k = 0; k < node->outputs.count; k++) {
            if (node->outputs.items[k][0]) {
                define(importer, node->outputs.items[k], (np_onnx_value){.node = node});
            }
        }
    }
    importer->site.node = NULL;
}

/* Exporters also write placeholders and formulas, and give unrelated axes of one input one name. */
static bool names_one_size(const np_onnx_importer *importer, const np_onnx_input *input, int axis)
{
    const char *name = input->shape[axis].name;
    if (!name[0] || np_is_digit(name[0]) ||
        np_word_index("none|null|unk|unknown|dynamic|any|_", name) >= 0) {
        return false;
    }
    for (const char *c = name; *c; c++) {
        if (!np_is_digit(*c) && *c != '_' && (np_lower(*c) < 'a' || np_lower(*c) > 'z')) {
            return false;
        }
    }
    for (int other = 0; other < input->rank; other++) {
        const char *other_name = input->shape[other].name;
        if (other != axis && other_name && strcmp(other_name, name) == 0) {
            return false;
        }
    }
    const np_onnx_value *namesake = np_table_get_text(&importer->values, name);
    return !namesake || !namesake->input;
}

static void import_input(np_onnx_importer *importer, np_onnx_value *value)
{
    const np_onnx_input *input = value->input;
    value->type = np_onnx_type(input->data_type);
    neap_pattern pattern = {NEAP_TYPE_BIT(value->type), (int)input->rank};
    for (int axis = 0; axis < pattern.rank; axis++) {
        pattern.shape[axis] = input->shape[axis];
        if (input->shape[axis].name && !names_one_size(importer, input, axis)) {
            pattern.shape[axis].name = NULL;
        }
    }
    np_trap *trap = importer->region->trap;
    importer->site.node = input->name;
    np_check(trap, neap_graph_input(importer->graph, input->name, &pattern, &importer->site,
                                    &value->value, trap->error));
}

typedef struct visit {
    enum { UNSEEN, WAITING, IMPORTED } state;
    size_t next_input;
    struct visit *reader; /* the node that waits for this one */
} visit;

/* The next node that `node` reads and that is not imported, or NULL. */
static const np_onnx_node *next_producer(np_onnx_importer *importer, const np_onnx_node *node,
                                         visit *progress)
{
    while (progress->next_input < node->inputs.count) {
        const char *name = node->inputs.items[progress->next_input++];
        const np_onnx_value *value = name[0] ? np_onnx_find_value(importer, name) : NULL;
        if (value && value->node && !value->value) {
            return value->node;
        }
    }
    return NULL;
}

/* Keeps the file's order, except that a node waits for those that it reads. */
static void import_nodes(np_onnx_importer *importer)
{
    const np_onnx_nodes *nodes = &importer->model.nodes;
    visit *visits = NP_NEW(importer->region, visit, nodes->count);
    for (size_t first = 0; first < nodes->count; first++) {
        for (visit *top = &visits[first]; top && top->state != IMPORTED;) {
            const np_onnx_node *node = &nodes->items[top - visits];
            importer->site.node = node->name;
            top->state = WAITING;
            const np_onnx_node *producer = next_producer(importer, node, top);
            if (!producer) {
                np_onnx_import_node(importer, node);
                top->state = IMPORTED;
                top = top->reader;
                continue;
            }
            visit *next = &visits[producer - nodes->items];
            if (next->state == WAITING) {
                NP_ONNX_FAIL(importer, NEAP_ERROR_CYCLE, "it is in a cycle with node '%s'",
                             producer->name);
            }
            next->reader = top;
            top = next;
        }
    }
}

static void import_outputs(np_onnx_importer *importer)
{
    np_trap *trap = importer->region->trap;
    const np_onnx_names *outputs = &importer->model.outputs;
    importer->site.node = NULL;
    if (outputs->count == 0) {
        NP_ONNX_FAIL(importer, NEAP_ERROR_FORMAT, "the model has no outputs");
    }
    for (size_t i = 0; i < outputs->count; i++) {
        const char *name = outputs->items[i];
        importer->site.node = name;
        const neap_value *value = np_onnx_use_value(importer, name)->value;
        if (!np_table_get_text(&importer->graph->output_names, name)) {
            np_check(trap,
                     neap_graph_output(importer->graph, name, value, &importer->site, trap->error));
        }
    }
}

typedef struct job {
    np_onnx_importer importer;
    np_wire file;
} job;

static void import_model(void *argument)
{
    np_onnx_importer *importer = &((job *)argument)->importer;
    np_trap *trap = importer->region->trap;
    np_onnx_model *model = &importer->model;
    np_onnx_count_nodes(((job *)argument)->file, &importer->graph->context->limits);
    *model = np_onnx_read_model(((job *)argument)->file);
    np_onnx_expand(importer->region, model, &importer->graph->context->limits);
    np_onnx_index_operators(importer);
    define_values(importer);
    np_onnx_check_support(importer);
    if (importer->file && !np_onnx_is_mostly_weights(model, importer->file)) {
        importer->file = NULL;
    }

    np_check(trap, np_graph_set_title(importer->graph, model->name, NULL, trap->error));
    if (importer->site.file) {
        np_check(trap, np_graph_note_file(importer->graph, importer->site.file, trap->error));
    }
    for (size_t i = 0; i < model->inputs.count; i++) {
        np_onnx_value *value = np_onnx_find_value(importer, model->inputs.items[i].name);
        if (value->input) {
            import_input(importer, value);
        }
    }
    import_nodes(importer);
    import_outputs(importer);
}

static neap_status parse(neap_context *context, const void *model, size_t bytes, neap_tensor *owner,
                         const char *path, neap_graph **graph, neap_error *error)
{
    const neap_site file = {.file = path};
    *graph = NULL;
    np_trap trap = {.error = error, .deadline = np_context_deadline(context)};
    np_region region = {.heap = context->heap, .trap = &trap};
    const unsigned char *start = model ? model : (const unsigned char *)"";
    job work = {{&region, file, .file = owner}, {&region, start, start, start + bytes}};
    trap.site = &work.importer.site;
    neap_status status = neap_graph_create(context, &work.importer.graph, error);
    if (status == NEAP_OK) {
        status = np_protect(&trap, import_model, &work);
    }
    np_region_free(&region);
    if (status != NEAP_OK) {
        neap_graph_release(work.importer.graph);
        np_error_place(error, &file);
        return status;
    }
    *graph = work.importer.graph;
    return NEAP_OK;
}

neap_status neap_graph_parse_onnx(neap_context *context, const void *model, size_t bytes,
                                  const char *path, neap_graph **graph, neap_error *error)
{
    if (!context || !graph || (!model && bytes > 0)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, &(neap_site){path},
                              "parsing ONNX needs a context, a model and a place for the graph");
    }
    return parse(context, model, bytes, NULL, path, graph, error);
}

neap_status np_onnx_parse_in_place(neap_context *context, neap_tensor *file, const char *path,
                                   neap_graph **graph, neap_error *error)
{
    return parse(context, file->data, file->bytes, file, path, graph, error);
}
