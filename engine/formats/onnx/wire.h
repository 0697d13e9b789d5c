/* Protobuf's wire format. Every read is checked against the end of its message. */
#ifndef NP_FORMATS_ONNX_WIRE_H
#define NP_FORMATS_ONNX_WIRE_H

#include "base/region.h"

typedef enum np_wire_type {
    NP_WIRE_VARINT = 0,
    NP_WIRE_FIXED64 = 1,
    NP_WIRE_BYTES = 2,
    NP_WIRE_FIXED32 = 5
} np_wire_type;

/* What is left to read of a message or a field. Damage raises on the region's trap. */
typedef struct np_wire {
    np_region *region;
    const unsigned char *file; /* the start, to place errors */
    const unsigned char *at, *end;
} np_wire;

typedef struct np_wire_field {
    uint64_t number;
    np_wire_type type;
    np_wire payload;
} np_wire_field;

static inline size_t np_wire_left(const np_wire *wire)
{
    return (size_t)(wire->end - wire->at);
}

/* False at the end of the message. It also raises past the deadline. */
bool np_wire_next(np_wire *message, np_wire_field *field);

/* These fail if the field has another type. Text lives in the region, and holds no zero byte. */
int64_t np_wire_int(const np_wire_field *field);
np_wire np_wire_bytes(const np_wire_field *field);
const char *np_wire_text(const np_wire_field *field);

/* The numbers in one field of a repeated kind, packed or not, for np_wire_take(). */
np_wire np_wire_numbers(const np_wire_field *field, np_wire_type type);

/* Reads one number. A float comes as its bits. */
uint64_t np_wire_take(np_wire *numbers, np_wire_type type);
double np_wire_take_float(np_wire *numbers);

#endif
