/* The fields of a tuning, by number, and how they are shown. */
#ifndef PROGRAM_TUNING_H
#define PROGRAM_TUNING_H

#include "json.h"

enum { DEPTH_BYTES, BLOCK_BYTES, THREAD_CYCLES, TUNING_FIELDS };

const char *tuning_name(int field);
size_t *tuning_field(neap_tuning *tuning, int field);

/* As the rest of a line, or as the member "tuning". */
void print_tuning(const neap_tuning_info *info);
void print_tuning_json(json *out, const neap_tuning_info *info);

#endif
