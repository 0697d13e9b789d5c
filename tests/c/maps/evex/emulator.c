#define _GNU_SOURCE
#include "emulator.h"

#include "semantics.h"
#include "support/test.h"
#include <signal.h>
#include <ucontext.h>

#define ZERO_FLAG 0x40
#define ARITHMETIC_FLAGS 0x8D5
#define ALL_LANES 0xFFFF

static ZydisDecoder decoder;
static struct {
    shim_vector vectors[32];
    uint16_t masks[8];
} registers;

typedef struct instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    greg_t *general;
    uint16_t mask;
} instruction;

static greg_t general_value(const instruction *in, ZydisRegister name)
{
    static const int places[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                   REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                   REG_R12, REG_R13, REG_R14, REG_R15};
    return name == ZYDIS_REGISTER_NONE ? 0 : in->general[places[ZydisRegisterGetId(name)]];
}

static char *address_of(const instruction *in, const ZydisDecodedOperand *operand, int64_t index)
{
    greg_t address =
        general_value(in, operand->mem.base) + index * operand->mem.scale + operand->mem.disp.value;
    char *pointer = NULL;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

/* A lane that is masked off is not touched. */
static void copy_lanes(const instruction *in, void *to, const void *from, int bytes)
{
    if (in->mask == ALL_LANES) {
        memcpy(to, from, (size_t)bytes);
        return;
    }
    assert_int_equal(bytes, sizeof(shim_vector));
    for (int lane = 0; lane < 16; lane++) {
        if (in->mask >> lane & 1) {
            memcpy((char *)to + 4 * lane, (const char *)from + 4 * lane, 4);
        }
    }
}

static shim_vector read_operand(const instruction *in, const ZydisDecodedOperand *operand)
{
    shim_vector value = {.i32 = {0}};
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        copy_lanes(in, &value, address_of(in, operand, general_value(in, operand->mem.index)),
                   operand->size / 8);
        return value;
    }
    ZydisRegister name = operand->reg.value;
    if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_MASK) {
        value.u16[0] = registers.masks[ZydisRegisterGetId(name)];
    } else if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_GPR32) {
        value.i32[0] = (int32_t)general_value(in, name);
    } else {
        memcpy(&value, &registers.vectors[ZydisRegisterGetId(name)], operand->size / 8);
    }
    return value;
}

static void write_result(const instruction *in, shim_vector result)
{
    const ZydisDecodedOperand *to = &in->operands[0];
    if (to->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        copy_lanes(in, address_of(in, to, general_value(in, to->mem.index)), &result, to->size / 8);
    } else if (ZydisRegisterGetClass(to->reg.value) == ZYDIS_REGCLASS_MASK) {
        registers.masks[ZydisRegisterGetId(to->reg.value)] = result.u16[0] & in->mask;
    } else {
        shim_vector *vector = &registers.vectors[ZydisRegisterGetId(to->reg.value)];
        if (in->decoded.avx.mask.mode != ZYDIS_MASK_MODE_MERGING) {
            *vector = (shim_vector){.i32 = {0}};
        }
        copy_lanes(in, vector, &result, to->size / 8);
    }
}

/* It clears its mask. */
static void gather(const instruction *in)
{
    const ZydisDecodedOperand *from = &in->operands[2];
    const shim_vector *indices = &registers.vectors[ZydisRegisterGetId(from->mem.index)];
    shim_vector *to = &registers.vectors[ZydisRegisterGetId(in->operands[0].reg.value)];
    assert_int_equal(in->decoded.avx.vector_length, 512);
    for (int lane = 0; lane < 16; lane++) {
        if (in->mask >> lane & 1) {
            memcpy(&to->i32[lane], address_of(in, from, indices->i32[lane]), 4);
        }
    }
    registers.masks[ZydisRegisterGetId(in->decoded.avx.mask.reg)] = 0;
}

static void test_masks(const instruction *in)
{
    int either =
        read_operand(in, &in->operands[0]).u16[0] | read_operand(in, &in->operands[1]).u16[0];
    in->general[REG_EFL] &= ~ARITHMETIC_FLAGS;
    in->general[REG_EFL] |= (either == 0 ? ZERO_FLAG : 0) | (either == ALL_LANES);
}

static void compute(instruction *in)
{
    evex_operands x = {.mask = in->mask};
    if (in->decoded.mnemonic == ZYDIS_MNEMONIC_VBLENDMPS) { /* its mask chooses between sources */
        assert_int_equal(in->decoded.avx.mask.mode, ZYDIS_MASK_MODE_CONTROL);
        in->mask = ALL_LANES;
    }
    if (in->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER) {
        x.d = read_operand(in, &in->operands[0]);
    }
    for (int i = 1, sources = 0; i < in->decoded.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &in->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            x.immediate = (uint8_t)operand->imm.value.u;
        } else if (operand->encoding != ZYDIS_OPERAND_ENCODING_MASK) {
            *(sources++ ? &x.b : &x.a) = read_operand(in, operand);
        }
    }
    shim_vector result = {.i32 = {0}};
    if (!evex_compute(in->decoded.mnemonic, &x, &result)) {
        fail_msg("cannot emulate %s", ZydisMnemonicGetString(in->decoded.mnemonic));
    }
    write_result(in, result);
}

/* False if the instruction is left to the CPU. */
static bool emulate(instruction *in)
{
    const ZydisDecodedInstructionAvx *avx = &in->decoded.avx;
    bool masked = avx->mask.reg > ZYDIS_REGISTER_K0;
    in->mask = masked ? registers.masks[ZydisRegisterGetId(avx->mask.reg)] : ALL_LANES;
    if (in->decoded.mnemonic ==
        ZYDIS_MNEMONIC_VZEROUPPER) { /* before a call that may change them */
        memset(&registers, 0x5A, sizeof registers);
    } else if (in->decoded.mnemonic == ZYDIS_MNEMONIC_KORTESTW) {
        test_masks(in);
    } else if (in->decoded.mnemonic == ZYDIS_MNEMONIC_VPGATHERDD) {
        gather(in);
    } else if (in->decoded.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY) {
        assert_true(in->decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
                    in->decoded.meta.category == ZYDIS_CATEGORY_KMASK);
        assert_int_equal(
            in->decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ? in->decoded.raw.evex.b : 0,
            0);
        compute(in);
    } else {
        return false;
    }
    return true;
}

/* Goes on through the vector instructions that follow, since a signal costs far more than each. */
static __attribute__((force_align_arg_pointer)) void
on_illegal_instruction(int number, siginfo_t *info, void *context)
{
    (void)number;
    instruction in = {.general = ((ucontext_t *)context)->uc_mcontext.gregs};
    const char *next = info->si_addr;
    while (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, next, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                               &in.decoded, in.operands)) &&
           emulate(&in)) {
        next += in.decoded.length;
    }
    assert_ptr_not_equal(next, info->si_addr);
    in.general[REG_RIP] = (greg_t)next;
}

void emulate_evex(void)
{
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct sigaction action = {.sa_sigaction = on_illegal_instruction,
                               .sa_flags = SA_SIGINFO | SA_NODEFER};
    assert_int_equal(sigaction(SIGILL, &action, NULL), 0);
}
