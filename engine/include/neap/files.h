/* Graph and tensor files. Errors name the file. A written file is complete or untouched. */
#ifndef NEAP_FILES_H
#define NEAP_FILES_H

#include <neap/graph.h>

/* Loads YAML or ONNX. */
NEAP_API neap_status neap_graph_load(neap_context *context, const char *path, neap_graph **graph,
                                     neap_error *error);

/* `path` may be NULL. It names the text in errors, and the paths in it are relative to it. */
NEAP_API neap_status neap_graph_parse_yaml(neap_context *context, const char *text, size_t bytes,
                                           const char *path, neap_graph **graph, neap_error *error);
NEAP_API neap_status neap_graph_parse_onnx(neap_context *context, const void *model, size_t bytes,
                                           const char *path, neap_graph **graph, neap_error *error);

/* Writes YAML that loads back to the same results. Large constants go into a .safetensors file
 * beside it. */
NEAP_API neap_status neap_graph_save(const neap_graph *graph, const char *path, neap_error *error);

/* Every version, order and byte order of .npy gives a contiguous tensor. For parsing, `path` only
 * names the contents in errors, and may be NULL. */
NEAP_API neap_status neap_npy_read(neap_context *context, const char *path, neap_tensor **tensor,
                                   neap_error *error);
NEAP_API neap_status neap_npy_parse(neap_context *context, const void *contents, size_t bytes,
                                    const char *path, neap_tensor **tensor, neap_error *error);
NEAP_API neap_status neap_npy_write(neap_context *context, const char *path,
                                    const neap_tensor *tensor, neap_error *error);

typedef struct neap_named_tensor {
    const char *name;
    neap_tensor *tensor;
} neap_named_tensor;

/* The tensors of a .safetensors file, in the order of its header, with BF16 read as f32. Retain
 * those that must outlive it. */
typedef struct neap_bundle neap_bundle;

NEAP_API neap_status neap_safetensors_read(neap_context *context, const char *path,
                                           neap_bundle **bundle, neap_error *error);
NEAP_API neap_status neap_safetensors_write(neap_context *context, const char *path,
                                            const neap_named_tensor *tensors, size_t count,
                                            neap_error *error);

/* NULL past the last one. */
NEAP_API const neap_named_tensor *neap_bundle_at(const neap_bundle *bundle, size_t index);
NEAP_API void neap_bundle_release(neap_bundle *bundle);

/* Reads a whole file into memory for neap_free(), with a zero byte after its end. */
NEAP_API neap_status neap_file_read(neap_context *context, const char *path, void **contents,
                                    size_t *bytes, neap_error *error);

/* What a file is by its first bytes, in words for a message, such as "a WebP image"; or NULL. */
NEAP_API const char *neap_file_kind(const void *contents, size_t bytes);

typedef struct neap_bytes {
    const void *data;
    size_t count;
} neap_bytes;

/* Writes the parts, one after another, beside `path`, and then renames the result into place. */
NEAP_API neap_status neap_file_write(neap_context *context, const char *path,
                                     const neap_bytes *parts, size_t count, neap_error *error);

/* The same two in pieces, for files that need not fit in memory. One thread at a time may use each.
 */
typedef struct neap_file_reader neap_file_reader;
typedef struct neap_file_writer neap_file_writer;

/* A pipe, or a file from the host's reader, is read whole here. `bytes` receives the size. */
NEAP_API neap_status neap_file_open(neap_context *context, const char *path,
                                    neap_file_reader **reader, uint64_t *bytes, neap_error *error);

/* Gets fewer than `capacity` bytes only at the end of the file. */
NEAP_API neap_status neap_file_read_at(neap_file_reader *reader, uint64_t offset, void *bytes,
                                       size_t capacity, size_t *count, neap_error *error);
NEAP_API void neap_file_reader_release(neap_file_reader *reader);

/* The file takes its place when it is finished. A failed write discards it, and so does releasing
 * it before. A pipe or a device is written straight, and only in order. */
NEAP_API neap_status neap_file_create(neap_context *context, const char *path,
                                      neap_file_writer **writer, neap_error *error);
NEAP_API neap_status neap_file_write_at(neap_file_writer *writer, uint64_t offset,
                                        const void *bytes, size_t count, neap_error *error);
NEAP_API neap_status neap_file_finish(neap_file_writer *writer, neap_error *error);
NEAP_API void neap_file_writer_release(neap_file_writer *writer);

#endif
