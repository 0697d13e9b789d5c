#include "formats/onnx/wire.h"

#include <string.h>

static _Noreturn void reject(const np_wire *wire, const char *problem)
{
    np_raise(wire->region->trap, NEAP_ERROR_FORMAT,
             "truncated, damaged or not an ONNX model: %s at byte %td", problem,
             wire->at - wire->file);
}

static np_wire take_bytes(np_wire *wire, uint64_t count)
{
    if (count > np_wire_left(wire)) {
        reject(wire, "a field runs past the end");
    }
    np_wire part = *wire;
    wire->at += count;
    part.end = wire->at;
    return part;
}

static uint64_t take_varint(np_wire *wire)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint64_t byte = *take_bytes(wire, 1).at;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    reject(wire, "a number is too long");
}

uint64_t np_wire_take(np_wire *numbers, np_wire_type type)
{
    if (type == NP_WIRE_VARINT) {
        return take_varint(numbers);
    }
    np_wire bytes = take_bytes(numbers, type == NP_WIRE_FIXED32 ? 4 : 8);
    uint64_t value = 0;
    while (bytes.end > bytes.at) {
        value = value << 8 | *--bytes.end;
    }
    return value;
}

double np_wire_take_float(np_wire *numbers)
{
    uint32_t bits = (uint32_t)np_wire_take(numbers, NP_WIRE_FIXED32);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

bool np_wire_next(np_wire *message, np_wire_field *field)
{
    if (np_wire_left(message) == 0) {
        return false;
    }
    np_check_time(message->region->trap); /* each call of a function reads its attributes again */
    const np_wire start = *message;
    uint64_t tag = take_varint(message);
    *field = (np_wire_field){tag >> 3, (np_wire_type)(tag & 7), *message};
    if (field->number == 0) {
        reject(&start, "a field has the number 0");
    }
    switch (field->type) {
    case NP_WIRE_BYTES:
        field->payload = take_bytes(message, take_varint(message));
        return true;
    case NP_WIRE_VARINT:
    case NP_WIRE_FIXED32:
    case NP_WIRE_FIXED64:
        np_wire_take(message, field->type);
        field->payload.end = message->at;
        return true;
    }
    reject(&start, "a field has an unknown encoding");
}

static np_wire payload_of(const np_wire_field *field, np_wire_type type)
{
    if (field->type != type) {
        reject(&field->payload, "a field has the wrong encoding");
    }
    return field->payload;
}

int64_t np_wire_int(const np_wire_field *field)
{
    np_wire payload = payload_of(field, NP_WIRE_VARINT);
    return (int64_t)take_varint(&payload);
}

np_wire np_wire_bytes(const np_wire_field *field)
{
    return payload_of(field, NP_WIRE_BYTES);
}

const char *np_wire_text(const np_wire_field *field)
{
    np_wire text = np_wire_bytes(field);
    if (memchr(text.at, 0, np_wire_left(&text))) {
        reject(&text, "a name holds a zero byte");
    }
    return np_region_substring(text.region, (const char *)text.at, np_wire_left(&text));
}

np_wire np_wire_numbers(const np_wire_field *field, np_wire_type type)
{
    return field->type == NP_WIRE_BYTES ? field->payload : payload_of(field, type);
}
