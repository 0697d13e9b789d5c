#include "formats/onnx/model.h"

#include <string.h>

enum { NAME = 1, KIND = 20, REFERENCE = 21 };

/* The field that holds a kind's value. */
static uint64_t field_of(int64_t kind)
{
    return (uint64_t)kind + 1;
}

np_onnx_attribute np_onnx_read_attribute(np_wire message)
{
    np_onnx_attribute attribute = {"", "", .message = message};
    int64_t present = 0;
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == NAME) {
            attribute.name = np_wire_text(&field);
        } else if (field.number == REFERENCE) {
            attribute.reference = np_wire_text(&field);
        } else if (field.number == KIND) {
            attribute.kind = np_wire_int(&field);
        } else if (field.number <= field_of(NP_ONNX_STRINGS)) {
            present = (int64_t)field.number - 1;
        }
    }
    /* Early writers left the kind out. */
    attribute.kind = attribute.kind ? attribute.kind : present;
    return attribute;
}

const np_onnx_attribute *np_onnx_find_attribute(const np_onnx_attributes *attributes,
                                                const char *name)
{
    for (size_t i = 0; i < attributes->count; i++) {
        if (strcmp(attributes->items[i].name, name) == 0) {
            return &attributes->items[i];
        }
    }
    return NULL;
}

/* Every value in the attribute's field, as a list. */
static neap_arg read_items(const np_onnx_attribute *attribute, neap_arg_kind kind)
{
    NP_LIST(neap_arg) items = {0};
    np_wire message = attribute->message;
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number != field_of(attribute->kind)) {
            continue;
        }
        if (kind == NEAP_ARG_TEXT) {
            NP_PUSH(message.region, &items, neap_arg_text(np_wire_text(&field)));
            continue;
        }
        bool whole = kind == NEAP_ARG_INT;
        np_wire numbers = np_wire_numbers(&field, whole ? NP_WIRE_VARINT : NP_WIRE_FIXED32);
        while (np_wire_left(&numbers) > 0) {
            NP_PUSH(message.region, &items,
                    whole ? neap_arg_int((int64_t)np_wire_take(&numbers, NP_WIRE_VARINT))
                          : neap_arg_float(np_wire_take_float(&numbers)));
        }
    }
    return neap_arg_list(items.items, items.count);
}

/* Some writers leave out a value that is zero or empty. */
static neap_arg read_item(const np_onnx_attribute *attribute, neap_arg zero)
{
    neap_arg items = read_items(attribute, zero.kind);
    return items.as.list.count > 0 ? items.as.list.items[items.as.list.count - 1] : zero;
}

neap_arg np_onnx_attribute_arg(const np_onnx_attribute *attribute)
{
    switch (attribute->kind) {
    case NP_ONNX_FLOAT:
        return read_item(attribute, neap_arg_float(0));
    case NP_ONNX_INT:
        return read_item(attribute, neap_arg_int(0));
    case NP_ONNX_STRING:
        return read_item(attribute, neap_arg_text(""));
    case NP_ONNX_FLOATS:
        return read_items(attribute, NEAP_ARG_FLOAT);
    case NP_ONNX_INTS:
        return read_items(attribute, NEAP_ARG_INT);
    case NP_ONNX_STRINGS:
        return read_items(attribute, NEAP_ARG_TEXT);
    default:
        return neap_arg_of(NEAP_ARG_NONE);
    }
}

np_onnx_tensor np_onnx_attribute_tensor(const np_onnx_attribute *attribute)
{
    np_wire message = attribute->message;
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == field_of(NP_ONNX_TENSOR)) {
            return np_onnx_read_tensor(np_wire_bytes(&field));
        }
    }
    np_raise(message.region->trap, NEAP_ERROR_FORMAT, "the attribute '%s' lacks its tensor",
             attribute->name);
}
