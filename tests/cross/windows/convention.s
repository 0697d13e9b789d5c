# A caller and a callee that take all that the Win64 convention allows them.
    .intel_syntax noprefix
    .text

# void call_with_registers(code, call, function, uint64_t registers[28])
# Loads every register that a callee must keep, calls, and stores them back.
    .macro each_kept general, vector
    .set at, 0
    .irp name, rbx, rbp, rsi, rdi, r12, r13, r14, r15
    \general \name
    .set at, at + 8
    .endr
    .irp number, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \vector xmm\number
    .set at, at + 16
    .endr
    .endm

    .macro load_general name
    mov \name, [rax + at]
    .endm
    .macro load_vector name
    movups \name, [rax + at]
    .endm
    .macro store_general name
    mov [rax + at], \name
    .endm
    .macro store_vector name
    movups [rax + at], \name
    .endm

    .globl call_with_registers
call_with_registers:
    sub rsp, 264
    mov [rsp + 32], r9
    lea rax, [rsp + 40]
    each_kept store_general, store_vector
    mov rax, r9
    each_kept load_general, load_vector
    call r8
    mov rax, [rsp + 32]
    each_kept store_general, store_vector
    lea rax, [rsp + 40]
    each_kept load_general, load_vector
    add rsp, 264
    ret

# Fills its shadow space, passes its arguments and the stack pointer to forward_call_out(), and
# spoils every register that it may.
    .globl greedy_call_out
greedy_call_out:
    .irp offset, 8, 16, 24, 32
    mov qword ptr [rsp + \offset], -1
    .endr
    mov r9, rsp
    sub rsp, 40
    call forward_call_out
    add rsp, 40
    .irp name, rax, rcx, rdx, r8, r9, r10, r11
    mov \name, -1
    .endr
    .irp number, 0, 1, 2, 3, 4, 5
    pcmpeqd xmm\number, xmm\number
    .endr
    vzeroupper
    ret
