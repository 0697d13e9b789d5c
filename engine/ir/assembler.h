/* Builds a scalar program, turning operations on element types into those on lanes. */
#ifndef NP_IR_ASSEMBLER_H
#define NP_IR_ASSEMBLER_H

#include "ir/program.h"

/* Begin with {.region = region}. Each function returns the number of an instruction, and reuses an
 * equal one where there is one. */
typedef struct np_assembler {
    np_region *region;
    bool flushes_denormals; /* so multiplying by 1 is not for nothing */
    const np_origin *origin;
    NP_LIST(np_instruction) instructions;
    NP_LIST(np_stream) streams;
    np_table known;
} np_assembler;

int np_assemble_constant(np_assembler *a, neap_type type, const void *element);

/* LOAD, STORE, INDEX or GATHER. `operand` is ignored by those without one. */
int np_assemble_access(np_assembler *a, nk_opcode opcode, int stream, int channel, int operand);

/* The operation of an NP_MAP value. */
int np_assemble_map(np_assembler *a, const np_value *map, const int *operands);

/* Drops what no store needs, and returns the program in `region`. Stream i of it was stream
 * kept_streams[i]. */
np_program np_assemble_finish(np_assembler *a, np_region *region, int *kept_streams);

#endif
