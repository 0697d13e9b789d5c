/* Walks a scalar program, and makes the nodes for each instruction. */
#include "backends/cpu/jit/graph.h"

#include "backends/cpu/jit/division.h"
#include "kernels/elementwise.h"

typedef struct lowering {
    np_jit_graph *g;
    int *nodes;                                       /* of each instruction */
    np_jit_divisor *divisors;                         /* likewise */
    int channels[NP_MAX_STREAMS][2][NP_MAX_CHANNELS]; /* by stream, and whether it varies */
} lowering;

/* Whether a value is certain to be from 0 to count - 1. */
static bool is_below(const np_program *program, const np_instruction *value, int64_t count)
{
    nk_storage storage = (nk_storage)value->immediate;
    switch (value->opcode) {
    case NK_CHECK_INDEX:
        return value->immediate <= count;
    case NK_LOAD:
        storage = program->streams[value->stream].storage;
        break;
    case NK_WRAP:
    case NK_NARROW_TRUNCATE:
    case NK_NARROW_NEAREST:
        break;
    default:
        return false;
    }
    return (storage == NK_U8 || storage == NK_U16) && nk_storage_most(storage) < count;
}

/* Whether a value is one more in each column, as when whole rows are looked up. */
static bool counts_up(const np_program *program, const np_instruction *value)
{
    while (value->opcode == NK_ADD) {
        const np_instruction *a = &program->instructions[value->operands[0]];
        const np_instruction *b = &program->instructions[value->operands[1]];
        if (a->varies == b->varies) {
            return false;
        }
        value = a->varies ? a : b;
    }
    return value->opcode == NK_INDEX && value->varies &&
           program->streams[value->stream].column_stride == 1;
}

static int lower_gather(lowering *l, const np_instruction *instruction)
{
    np_jit_graph *g = l->g;
    int64_t count = g->program->streams[instruction->stream].table_count;
    int positions = l->nodes[instruction->operands[0]];
    if (!is_below(g->program, &g->program->instructions[instruction->operands[0]], count)) {
        int last = np_jit_splat(g, count > INT32_MAX ? INT32_MAX : (int32_t)(count - 1));
        positions = NP_NODE(g, NP_X86_I32_MAX, {positions, np_jit_splat(g, 0)});
        positions = NP_NODE(g, NP_X86_I32_MIN, {positions, last});
    }
    bool is_run = count <= INT32_MAX &&
                  counts_up(g->program, &g->program->instructions[instruction->operands[0]]);
    return np_jit_gather(g, instruction->stream, positions, is_run);
}

/* Storing saturates, and conversion makes NaN the lowest integer. So a narrowing to the unsigned
 * storage itself only has to keep large values from doing the same. */
static int stored_value(lowering *l, const np_instruction *store)
{
    np_jit_graph *g = l->g;
    const np_instruction *value = &g->program->instructions[store->operands[0]];
    nk_storage storage = g->program->streams[store->stream].storage;
    bool narrows = value->opcode == NK_NARROW_NEAREST || value->opcode == NK_NARROW_TRUNCATE;
    if (value->opcode == NK_ROUND_F16 && storage == NK_F16) {
        return l->nodes[value->operands[0]];
    }
    if (!narrows || value->immediate != storage || nk_storage_least(storage) != 0) {
        return l->nodes[store->operands[0]];
    }
    float most = (float)nk_storage_most(storage);
    int limited =
        NP_NODE(g, NP_X86_F32_MIN, {np_jit_constant(g, &most, 1), l->nodes[value->operands[0]]});
    return NP_NODE(g, value->opcode == NK_NARROW_NEAREST ? NP_X86_F32_NEAREST : NP_X86_F32_TRUNCATE,
                   {0, limited});
}

static void lower_store(lowering *l, const np_instruction *store)
{
    int *channels = l->channels[store->stream][0];
    channels[store->immediate] = stored_value(l, store);
    for (int c = 0; c < l->g->program->streams[store->stream].channels; c++) {
        if (channels[c] == 0) {
            return;
        }
    }
    np_jit_store(l->g, store->stream, channels);
}

static int lower_load(lowering *l, const np_instruction *load)
{
    bool varies = load->varies && l->g->program->streams[load->stream].column_stride != 0;
    int *channels = l->channels[load->stream][varies];
    if (channels[0] == 0) {
        np_jit_load(l->g, load->stream, varies, channels);
    }
    return channels[load->immediate];
}

/* The instruction can negate one of its operands itself. */
static int lower_fma(lowering *l, const np_instruction *fma)
{
    np_jit_node node = {NP_X86_F32_FMA};
    for (int k = 0; k < 3; k++) {
        const np_instruction *operand = &l->g->program->instructions[fma->operands[k]];
        bool negates = operand->opcode == NK_NEG && node.op == NP_X86_F32_FMA;
        node.operands[k] = l->nodes[negates ? operand->operands[0] : fma->operands[k]];
        if (negates) {
            node.op = k == 2 ? NP_X86_F32_FMS : NP_X86_F32_FNMA;
        }
    }
    return np_jit_add_node(l->g, &node);
}

static int lower_instruction(lowering *l, const np_instruction *instruction)
{
    int operands[3] = {0};
    switch (instruction->opcode) {
    case NK_CONSTANT:
        return np_jit_splat(l->g, (int32_t)instruction->immediate);
    case NK_LOAD:
        return lower_load(l, instruction);
    case NK_STORE:
        lower_store(l, instruction);
        return 0;
    case NK_INDEX:
        return np_jit_count(l->g, instruction->stream, instruction->varies);
    case NK_FMA:
        return lower_fma(l, instruction);
    case NK_GATHER:
        return lower_gather(l, instruction);
    default:
        for (int k = 0; k < nk_opcode_operands(instruction->opcode); k++) {
            operands[k] = l->nodes[instruction->operands[k]];
        }
        return np_jit_compute(l->g, instruction, operands);
    }
}

/* Such a quotient waits for its first use, so that the divider gets other work in between. */
static void lower_quotients_for(lowering *l, const np_instruction *user)
{
    for (int k = 0; k < nk_opcode_operands(user->opcode); k++) {
        const np_instruction *quotient = &l->g->program->instructions[user->operands[k]];
        np_jit_divisor *divisor = np_jit_shared_divisor(l->divisors, quotient);
        if (divisor && l->nodes[user->operands[k]] == 0) {
            l->nodes[user->operands[k]] = np_jit_share_division(
                l->g, divisor, l->nodes[quotient->operands[0]], l->nodes[quotient->operands[1]]);
        }
    }
}

void np_jit_lower(np_jit_graph *g, np_map_hints hints)
{
    int count = g->program->instruction_count;
    lowering l = {.g = g,
                  .nodes = NP_NEW(g->sink->work, int, count),
                  .divisors = np_jit_find_divisors(g, hints)};
    NP_NODE(g, NP_X86_NOTHING);
    for (int i = 0; i < count; i++) {
        const np_instruction *instruction = &g->program->instructions[i];
        lower_quotients_for(&l, instruction);
        l.nodes[i] =
            np_jit_shared_divisor(l.divisors, instruction) ? 0 : lower_instruction(&l, instruction);
    }
}
