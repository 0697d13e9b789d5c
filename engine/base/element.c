#include "base/element.h"

#include "base/checked.h"
#include "base/text.h"
#include "kernels/half.h"
#include <math.h>
#include <string.h>

typedef struct type_facts {
    const char *name;
    const char *other_names; /* NumPy's */
    size_t size;
    int64_t lowest, highest;
} type_facts;

static const type_facts types[] = {
    [NEAP_NO_TYPE] = {"?", NULL, 0, 0, 0},
    [NEAP_BOOL] = {"bool", "bool_", 1, 0, 1},
    [NEAP_U8] = {"u8", "uint8|ubyte", 1, 0, UINT8_MAX},
    [NEAP_I8] = {"i8", "int8", 1, INT8_MIN, INT8_MAX},
    [NEAP_U16] = {"u16", "uint16", 2, 0, UINT16_MAX},
    [NEAP_I16] = {"i16", "int16", 2, INT16_MIN, INT16_MAX},
    [NEAP_U32] = {"u32", "uint32", 4, 0, UINT32_MAX},
    [NEAP_I32] = {"i32", "int32", 4, INT32_MIN, INT32_MAX},
    [NEAP_I64] = {"i64", "int64", 8, INT64_MIN, INT64_MAX},
    [NEAP_F16] = {"f16", "float16|half", 2, 0, 0},
    [NEAP_F32] = {"f32", "float32|single", 4, 0, 0},
    [NEAP_F64] = {"f64", "float64|double", 8, 0, 0},
};

static const type_facts *facts(neap_type type)
{
    return &types[(size_t)type < NP_COUNT(types) ? type : NEAP_NO_TYPE];
}

const char *neap_type_name(neap_type type)
{
    return facts(type)->name;
}

neap_type neap_type_parse(const char *name)
{
    for (neap_type type = NEAP_BOOL; name && type <= NEAP_F64; type++) {
        if (np_same_word(types[type].name, name) ||
            np_word_index(types[type].other_names, name) >= 0) {
            return type;
        }
    }
    return NEAP_NO_TYPE;
}

size_t neap_type_size(neap_type type)
{
    return facts(type)->size;
}

bool neap_type_is_float(neap_type type)
{
    return type >= NEAP_F16 && type <= NEAP_F64;
}

bool np_type_is_integer(neap_type type)
{
    return type >= NEAP_U8 && type <= NEAP_I64;
}

bool np_type_is_signed(neap_type type)
{
    return facts(type)->lowest < 0 || neap_type_is_float(type);
}

int64_t np_type_lowest(neap_type type)
{
    return facts(type)->lowest;
}

int64_t np_type_highest(neap_type type)
{
    return facts(type)->highest;
}

static int64_t saturated(double value, neap_type type)
{
    if (isnan(value)) {
        return 0;
    }
    if (value <= (double)np_type_lowest(type)) {
        return np_type_lowest(type);
    }
    return value >= (double)np_type_highest(type) ? np_type_highest(type) : (int64_t)value;
}

#define LOAD(c_type, element) (*(c_type *)memcpy(&(c_type){0}, element, sizeof(c_type)))
#define STORE(c_type, element, value) memcpy(element, &(c_type){(c_type)(value)}, sizeof(c_type))

double np_element_float(const void *element, neap_type type)
{
    switch (type) {
    case NEAP_F16:
        return nk_half_to_float(LOAD(uint16_t, element));
    case NEAP_F32:
        return LOAD(float, element);
    case NEAP_F64:
        return LOAD(double, element);
    default:
        return (double)np_element_int(element, type);
    }
}

int64_t np_element_int(const void *element, neap_type type)
{
    switch (type) {
    case NEAP_BOOL:
        return LOAD(uint8_t, element) != 0;
    case NEAP_U8:
        return LOAD(uint8_t, element);
    case NEAP_I8:
        return LOAD(int8_t, element);
    case NEAP_U16:
        return LOAD(uint16_t, element);
    case NEAP_I16:
        return LOAD(int16_t, element);
    case NEAP_U32:
        return LOAD(uint32_t, element);
    case NEAP_I32:
        return LOAD(int32_t, element);
    case NEAP_I64:
        return LOAD(int64_t, element);
    default:
        return neap_type_is_float(type) ? saturated(np_element_float(element, type), NEAP_I64) : 0;
    }
}

void np_element_set_float(void *element, neap_type type, double value)
{
    switch (type) {
    case NEAP_BOOL:
        STORE(uint8_t, element, value != 0);
        break;
    case NEAP_F16:
        STORE(uint16_t, element, nk_half_from_double(value));
        break;
    case NEAP_F32:
        STORE(float, element, value);
        break;
    case NEAP_F64:
        STORE(double, element, value);
        break;
    default:
        np_element_set_int(element, type, saturated(value, type));
    }
}

void np_element_set_int(void *element, neap_type type, int64_t value)
{
    switch (type) {
    case NEAP_BOOL:
        STORE(uint8_t, element, value != 0);
        break;
    case NEAP_U8:
    case NEAP_I8:
        STORE(uint8_t, element, value);
        break;
    case NEAP_U16:
    case NEAP_I16:
        STORE(uint16_t, element, value);
        break;
    case NEAP_U32:
    case NEAP_I32:
        STORE(uint32_t, element, value);
        break;
    case NEAP_I64:
        STORE(int64_t, element, value);
        break;
    case NEAP_F32: /* not by way of a double, which would round twice */
        STORE(float, element, value);
        break;
    case NEAP_F16:
    case NEAP_F64:
        np_element_set_float(element, type, (double)value);
        break;
    default:
        break;
    }
}
