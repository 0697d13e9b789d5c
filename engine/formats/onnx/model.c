#include "formats/onnx/model.h"

#include <string.h>

/* Far more than any real node or model has. It keeps searches among them short. */
enum { MOST_ENTRIES = 256 };

static void expect_few(const np_wire *message, size_t count, const char *what)
{
    if (count >= MOST_ENTRIES) {
        np_raise(message->region->trap, NEAP_ERROR_LIMIT, "a list of %s passes the limit of %d",
                 what, MOST_ENTRIES);
    }
}

static const char *read_domain(const np_wire_field *field)
{
    const char *domain = np_wire_text(field);
    return strcmp(domain, "ai.onnx") == 0 ? "" : domain;
}

static void add_name(np_onnx_names *names, const np_wire_field *field)
{
    NP_PUSH(field->payload.region, names, np_wire_text(field));
}

static void add_attribute(np_onnx_attributes *attributes, const np_wire_field *field)
{
    expect_few(&field->payload, attributes->count, "attributes");
    NP_PUSH(field->payload.region, attributes, np_onnx_read_attribute(np_wire_bytes(field)));
}

static void add_opset(np_onnx_opsets *opsets, np_wire message)
{
    enum { DOMAIN = 1, VERSION = 2 };
    np_onnx_opset opset = {""};
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == DOMAIN) {
            opset.domain = read_domain(&field);
        } else if (field.number == VERSION) {
            opset.version = np_wire_int(&field);
        }
    }
    for (size_t i = 0; i < opsets->count; i++) {
        np_onnx_opset *same = &opsets->items[i];
        if (strcmp(same->domain, opset.domain) == 0) { /* the highest version counts */
            same->version = opset.version > same->version ? opset.version : same->version;
            return;
        }
    }
    expect_few(&message, opsets->count, "opsets");
    NP_PUSH(message.region, opsets, opset);
}

static void add_node(np_onnx_nodes *nodes, np_wire message)
{
    enum { INPUT = 1, OUTPUT = 2, NAME = 3, OP_TYPE = 4, ATTRIBUTE = 5, DOMAIN = 7, OVERLOAD = 8 };
    np_onnx_node node = {"", "", "", ""};
    for (np_wire_field field; np_wire_next(&message, &field);) {
        switch (field.number) {
        case INPUT:
            add_name(&node.inputs, &field);
            break;
        case OUTPUT:
            add_name(&node.outputs, &field);
            break;
        case NAME:
            node.name = np_wire_text(&field);
            break;
        case OP_TYPE:
            node.op_type = np_wire_text(&field);
            break;
        case ATTRIBUTE:
            add_attribute(&node.attributes, &field);
            break;
        case DOMAIN:
            node.domain = read_domain(&field);
            break;
        case OVERLOAD:
            node.overload = np_wire_text(&field);
            break;
        default:
            break;
        }
    }
    for (size_t i = 0; !node.name[0] && i < node.outputs.count; i++) {
        node.name = node.outputs.items[i];
    }
    if (!node.op_type[0]) {
        np_raise(message.region->trap, NEAP_ERROR_FORMAT, "node '%s' has no operator", node.name);
    }
    NP_PUSH(message.region, nodes, node);
}

static neap_dimension read_dimension(np_wire message)
{
    enum { VALUE = 1, PARAM = 2 };
    neap_dimension dimension = {NEAP_ANY_SIZE};
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == VALUE) {
            int64_t size = np_wire_int(&field);
            dimension = (neap_dimension){size < 0 ? NEAP_ANY_SIZE : size};
        } else if (field.number == PARAM) {
            dimension = (neap_dimension){NEAP_ANY_SIZE, np_wire_text(&field)};
        }
    }
    return dimension;
}

static void read_shape(np_onnx_input *input, np_wire message)
{
    enum { DIM = 1 };
    input->rank = 0;
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == DIM && input->rank++ < NEAP_MAX_RANK) {
            input->shape[input->rank - 1] = read_dimension(np_wire_bytes(&field));
        }
    }
}

static void read_tensor_type(np_onnx_input *input, np_wire message)
{
    enum { ELEMENT_TYPE = 1, SHAPE = 2 };
    input->is_tensor = true;
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == ELEMENT_TYPE) {
            input->data_type = np_wire_int(&field);
        } else if (field.number == SHAPE) {
            read_shape(input, np_wire_bytes(&field));
        }
    }
}

static np_onnx_input read_value_info(np_wire message)
{
    enum { NAME = 1, TYPE = 2, TENSOR_TYPE = 1 };
    np_onnx_input input = {"", .rank = NEAP_ANY_RANK};
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == NAME) {
            input.name = np_wire_text(&field);
        } else if (field.number == TYPE) {
            np_wire type = np_wire_bytes(&field);
            for (np_wire_field kind; np_wire_next(&type, &kind);) {
                if (kind.number == TENSOR_TYPE) {
                    read_tensor_type(&input, np_wire_bytes(&kind));
                }
            }
        }
    }
    return input;
}

/* Only its name matters, so that the nodes which read it can be reported. */
static np_onnx_tensor read_sparse_tensor(np_wire message)
{
    enum { VALUES = 1 };
    np_onnx_tensor tensor = {""};
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == VALUES) {
            tensor = np_onnx_read_tensor(np_wire_bytes(&field));
        }
    }
    tensor.sparse = true;
    return tensor;
}

static void read_graph(np_onnx_model *model, np_wire message)
{
    enum { NODE = 1, NAME = 2, INITIALIZER = 5, INPUT = 11, OUTPUT = 12, SPARSE_INITIALIZER = 15 };
    np_region *region = message.region;
    for (np_wire_field field; np_wire_next(&message, &field);) {
        switch (field.number) {
        case NODE:
            add_node(&model->nodes, np_wire_bytes(&field));
            break;
        case NAME:
            model->name = np_wire_text(&field);
            break;
        case INITIALIZER:
            NP_PUSH(region, &model->initializers, np_onnx_read_tensor(np_wire_bytes(&field)));
            break;
        case SPARSE_INITIALIZER:
            NP_PUSH(region, &model->initializers, read_sparse_tensor(np_wire_bytes(&field)));
            break;
        case INPUT:
            NP_PUSH(region, &model->inputs, read_value_info(np_wire_bytes(&field)));
            break;
        case OUTPUT:
            NP_PUSH(region, &model->outputs, read_value_info(np_wire_bytes(&field)).name);
            break;
        default:
            break;
        }
    }
}

static np_onnx_function read_function(np_wire message)
{
    enum {
        NAME = 1,
        INPUT = 4,
        OUTPUT = 5,
        NODE = 7,
        OPSET = 9,
        DOMAIN = 10,
        DEFAULT = 11,
        OVERLOAD = 13
    };
    np_onnx_function function = {"", "", ""};
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == NAME) {
            function.name = np_wire_text(&field);
        } else if (field.number == INPUT || field.number == OUTPUT) {
            add_name(field.number == INPUT ? &function.inputs : &function.outputs, &field);
        } else if (field.number == NODE) {
            add_node(&function.nodes, np_wire_bytes(&field));
        } else if (field.number == OPSET) {
            add_opset(&function.opsets, np_wire_bytes(&field));
        } else if (field.number == DOMAIN) {
            function.domain = read_domain(&field);
        } else if (field.number == DEFAULT) {
            add_attribute(&function.defaults, &field);
        } else if (field.number == OVERLOAD) {
            function.overload = np_wire_text(&field);
        }
    }
    return function;
}

np_onnx_model np_onnx_read_model(np_wire file)
{
    enum { GRAPH = 7, OPSET = 8, FUNCTION = 25 };
    np_onnx_model model = {""};
    bool has_graph = false;
    for (np_wire_field field; np_wire_next(&file, &field);) {
        if (field.number == GRAPH) {
            read_graph(&model, np_wire_bytes(&field));
            has_graph = true;
        } else if (field.number == OPSET) {
            add_opset(&model.opsets, np_wire_bytes(&field));
        } else if (field.number == FUNCTION) {
            NP_PUSH(file.region, &model.functions, read_function(np_wire_bytes(&field)));
        }
    }
    if (!has_graph || model.opsets.count == 0) {
        np_raise(file.region->trap, NEAP_ERROR_FORMAT,
                 "truncated, damaged or not an ONNX model: it has no %s",
                 has_graph ? "opset" : "graph");
    }
    return model;
}
