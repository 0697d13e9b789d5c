/* .safetensors files: the length of a JSON header, the header, and the tensors without gaps. */
#ifndef NP_FORMATS_SAFETENSORS_H
#define NP_FORMATS_SAFETENSORS_H

#include "base/context.h"
#include "base/table.h"
#include "formats/json.h"
#include "formats/tensor_file.h"
#include <neap/files.h>

#define NP_METADATA_KEY "__metadata__"
enum { NP_HEADER_LENGTH_BYTES = 8 };

static inline const char *np_stored_type_name(neap_type type)
{
    static const char *const type_names[] = {
        [NEAP_BOOL] = "BOOL", [NEAP_U8] = "U8",   [NEAP_I8] = "I8",   [NEAP_U16] = "U16",
        [NEAP_I16] = "I16",   [NEAP_U32] = "U32", [NEAP_I32] = "I32", [NEAP_I64] = "I64",
        [NEAP_F16] = "F16",   [NEAP_F32] = "F32", [NEAP_F64] = "F64",
    };
    return type_names[type];
}

/* False if the key was there already. */
static inline bool np_add_once(np_table *table, np_region *region, const void *key, size_t bytes,
                               void *value)
{
    void **place = np_table_place(table, region, key, bytes);
    bool is_new = !*place;
    *place = value;
    return is_new;
}

#endif
