/* Tensors whose elements lie in a file beside the model. */
#ifndef NP_FORMATS_ONNX_EXTERNAL_H
#define NP_FORMATS_ONNX_EXTERNAL_H

#include "base/table.h"
#include <neap/graph.h>

/* As the model spells them. The numbers are NULL where it leaves them out. */
typedef struct np_onnx_external {
    const char *location;
    const char *offset, *length;
} np_onnx_external;

/* Reads the `bytes` of a tensor that the region then holds. The file must lie within the folder of
 * `model_path`, also once links are followed. `loans` keeps those that the host has lent, by path.
 */
neap_tensor *np_onnx_load_external(np_region *region, const np_onnx_external *external,
                                   const neap_spec *spec, int64_t bytes, const char *model_path,
                                   np_table *loans, neap_graph *graph);

#endif
