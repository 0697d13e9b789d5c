/* Importing a model whose large initializers stay in the memory that its file was read into. */
#ifndef NP_FORMATS_ONNX_IN_PLACE_H
#define NP_FORMATS_ONNX_IN_PLACE_H

#include "formats/onnx/model.h"

/* Bytes that take over `contents`, which is for neap_free(). The region holds them. */
neap_tensor *np_onnx_own_file(np_region *region, neap_context *context, void *contents,
                              size_t bytes);

/* neap_graph_parse_onnx() for such bytes, which it may rearrange and retain. */
neap_status np_onnx_parse_in_place(neap_context *context, neap_tensor *file, const char *path,
                                   neap_graph **graph, neap_error *error);

/* Whether enough of the file would stay in place to be worth keeping the rest. */
bool np_onnx_is_mostly_weights(const np_onnx_model *model, const neap_tensor *file);

/* Like np_onnx_load_tensor(), but NULL if the elements cannot stay. Otherwise the initializer's
 * message is not fit to read again. */
neap_tensor *np_onnx_leave_tensor(const np_onnx_tensor *tensor, neap_context *context,
                                  neap_tensor *file);

#endif
