/* Element types and single elements in memory, which need not be aligned. */
#ifndef NP_BASE_ELEMENT_H
#define NP_BASE_ELEMENT_H

#include <neap/core.h>

/* Not true of bool. */
bool np_type_is_integer(neap_type type);
bool np_type_is_signed(neap_type type);

/* For bool and the integers. */
int64_t np_type_lowest(neap_type type);
int64_t np_type_highest(neap_type type);

/* All four convert as `cast` does by default. */
double np_element_float(const void *element, neap_type type);
int64_t np_element_int(const void *element, neap_type type);
void np_element_set_float(void *element, neap_type type, double value);
void np_element_set_int(void *element, neap_type type, int64_t value);

#endif
