#include "tuning.h"

#include <stdio.h>

const char *tuning_name(int field)
{
    static const char *const names[] = {"depth_bytes", "block_bytes", "thread_cycles"};
    return names[field];
}

size_t *tuning_field(neap_tuning *tuning, int field)
{
    size_t *const fields[] = {&tuning->depth_bytes, &tuning->block_bytes, &tuning->thread_cycles};
    return fields[field];
}

void print_tuning(const neap_tuning_info *info)
{
    neap_tuning values = *info->values;
    for (int field = 0; field < TUNING_FIELDS; field++) {
        printf("%s %zu, ", tuning_name(field), *tuning_field(&values, field));
    }
    printf("from %s\n", info->loaded ? info->path : "the defaults");
}

void print_tuning_json(json *out, const neap_tuning_info *info)
{
    neap_tuning values = *info->values;
    json_open(out, "tuning", '{');
    for (int field = 0; field < TUNING_FIELDS; field++) {
        json_integer(out, tuning_name(field), (int64_t)*tuning_field(&values, field));
    }
    json_text(out, "file", info->path);
    json_bool(out, "loaded", info->loaded);
    json_close(out, '}');
}
