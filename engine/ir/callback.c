#include "ir/callback.h"

#include <string.h>

neap_spec np_value_spec(np_builder *b, const np_value *value)
{
    neap_spec spec = {value->type, value->shape.rank};
    for (int axis = 0; axis < spec.rank; axis++) {
        spec.shape[axis] = np_dim_fixed(b, value->shape.dims[axis]);
    }
    return spec;
}

static np_shape pack_results(np_builder *b, np_callback *callback, const np_value *const *results)
{
    np_dim bytes = np_dim_of(0);
    for (size_t i = 0; i < callback->call.result_count; i++) {
        np_dim size = np_dim_of((int64_t)neap_type_size(results[i]->type));
        size = np_dim_mul(b, size, np_shape_count(b, &results[i]->shape));
        if (b->planner) {
            callback->specs[i] = np_value_spec(b, results[i]);
            callback->offsets[i] = np_dim_fixed(b, bytes);
            size = np_dim_of(np_round_up(np_dim_fixed(b, size), NP_ALIGNMENT));
        }
        bytes = np_dim_add(b, bytes, size);
    }
    return (np_shape){1, {bytes}};
}

void np_call_back(np_builder *b, const neap_definition *definition, const neap_call *call,
                  np_value *const *operands, np_value **results)
{
    np_callback *callback = NP_NEW(b->region, np_callback, 1);
    *callback = (np_callback){definition, *call};
    np_callback_details details = {callback, NP_THE_CALL};
    const bool is_packed = call->result_count > 1;
    np_shape shape =
        is_packed ? pack_results(b, callback, (const np_value *const *)results) : results[0]->shape;
    np_value *made = np_emit(b, NP_CALLBACK, is_packed ? NEAP_U8 : results[0]->type, &shape,
                             operands, (int)call->operand_count, &details, sizeof details);
    for (size_t i = 0; i < call->result_count; i++) {
        details.result = (int64_t)i;
        results[i] = is_packed ? np_emit(b, NP_CALLBACK, results[i]->type, &results[i]->shape,
                                         &made, 1, &details, sizeof details)
                               : made;
    }
}

void np_callback_prime(neap_error *given)
{
    given->line = given->column = 0;
    given->file[0] = given->node[0] = given->message[0] = '\0';
}

neap_status np_callback_failure(const neap_call *call, neap_status status, neap_error *given,
                                neap_error *error)
{
    if (strcmp(neap_status_name(status), "?") == 0) {
        status = NEAP_ERROR_CALLBACK;
    }
    given->message[sizeof given->message - 1] = '\0';
    const neap_site *site = call->site;
    given->file[sizeof given->file - 1] = '\0';
    bool is_placed = site->file && strcmp(given->file, site->file) == 0 &&
                     given->line == site->line && given->column == site->column;
    if (is_placed && error) {
        *error = *given;
        return error->code = status;
    }
    return neap_error_set(error, status, site, "%s: %s", call->operation->name,
                          given->message[0] ? given->message : "its callback failed");
}
