/* Inputs, params, constants and state. They depend on nothing, so they are built as they are read.
 */
#ifndef NP_FORMATS_YAML_DECLARATIONS_H
#define NP_FORMATS_YAML_DECLARATIONS_H

#include "formats/yaml/document.h"

/* Adds a name. One that is taken is reported, and its entry stays out of the table. */
np_yaml_entry *np_yaml_declare(np_yaml_file *file, const char *name, np_yaml_role role,
                               np_yaml_place place, const np_yaml *definition);

/* Each takes an entry, as the body of an attempt. */
void np_yaml_read_input(void *argument);
void np_yaml_read_param(void *argument);
void np_yaml_read_constant(void *argument);
void np_yaml_read_state(void *argument);

/* Whether a node's mapping declares a constant instead of calling an operation. */
bool np_yaml_is_constant(const np_yaml *definition);

/* The parts of a tensor's declaration. All but one of `numbers` and `path` may be NULL. */
typedef struct np_yaml_tensor_fields {
    const np_yaml *numbers, *path, *key, *type, *shape;
} np_yaml_tensor_fields;

/* Without a declared type, numbers are f32 and booleans bool. The load holds the reference. */
neap_tensor *np_yaml_tensor(np_yaml_file *file, const np_yaml_tensor_fields *fields);

/* A list of sizes. `read_name` takes an item that is not a number, or is NULL if there is none. */
typedef neap_dimension np_yaml_name_reader(np_yaml_file *file, const np_yaml *item);
neap_pattern np_yaml_shape(np_yaml_file *file, const np_yaml *list, np_yaml_name_reader *read_name);

/* One number, which may be computed from others. */
neap_arg np_yaml_number(np_yaml_file *file, const np_yaml *scalar);

#endif
