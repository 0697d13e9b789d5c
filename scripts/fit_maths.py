#!/usr/bin/env python3
"""Fits the polynomials and splits the constants of Neap's maths.

Rewrites kernels/maths/coefficients.h, and prints each fit's worst error. Needs mpmath and
clang-format.
"""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpmath import mp  # type: ignore

Real = Any
Function = Callable[[Real], Real]

mp.prec = 320
HEADER = Path(__file__).resolve().parent.parent / "kernels/maths/coefficients.h"
SIGNIFICAND_BITS = {"float": 24, "double": 53}
SAMPLES_PER_TERM = 12


@dataclass(frozen=True)
class Target:
    """A function to approximate. `weight` turns its error into the result's relative error."""

    meaning: str
    value: Function
    weight: Function
    low: Real
    high: Real


def to_bits(x: Real, bits: int, whole: Function = mp.nint) -> Real:
    fraction, exponent = mp.frexp(x)
    return mp.ldexp(whole(mp.ldexp(fraction, bits)), exponent - bits)


def nodes(target: Target, count: int) -> list[Real]:
    middle, half = (target.high + target.low) / 2, (target.high - target.low) / 2
    return [middle + half * mp.cospi(mp.mpf(2 * i + 1) / (2 * count)) for i in range(count)]


def minimax(
    columns: list[list[Real]], wanted: list[Real], emphasis: list[Real], rounds: int
) -> list[Real]:
    """Lawson's iteration: least squares, with `emphasis` moving to the worst samples."""
    solution: list[Real] = []
    for _ in range(rounds):
        stressed = [[e * v for e, v in zip(emphasis, column)] for column in columns]
        normal = mp.matrix([[mp.fdot(row, column) for column in columns] for row in stressed])
        solution = list(mp.lu_solve(normal, [mp.fdot(row, wanted) for row in stressed]))
        errors = [abs(mp.fdot(row, solution) - w) for row, w in zip(zip(*columns), wanted)]
        mean = mp.fdot(emphasis, errors) / len(errors)
        emphasis[:] = [e * error / mean + mp.mpf("1e-6") for e, error in zip(emphasis, errors)]
    return solution


def fit(target: Target, count: int, bits: int) -> list[Real]:
    """Rounds one coefficient at a time, so that the later ones make up for it."""
    xs = nodes(target, SAMPLES_PER_TERM * count)
    weights = [target.weight(x) for x in xs]
    wanted = [w * target.value(x) for w, x in zip(weights, xs)]
    columns = [[w * x**power for w, x in zip(weights, xs)] for power in range(count)]
    emphasis = [mp.one] * len(xs)
    terms: list[Real] = []
    for power in range(count):
        best = minimax(columns[power:], wanted, emphasis, 3 if terms else 20)
        terms.append(to_bits(best[0], bits))
        wanted = [w - terms[-1] * v for w, v in zip(wanted, columns[power])]
    return terms


def worst_error(target: Target, terms: list[Real]) -> Real:
    def error(x: Real) -> Real:
        return abs(target.weight(x) * (mp.polyval(terms[::-1], x) - target.value(x)))

    return max(error(x) for x in nodes(target, 500))


def odd_tail(name: str, function: Function, reach: Real) -> Target:
    def value(z: Real) -> Real:
        return (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    meaning = f"{name}(x) = x + x^3 P(x^2)"
    return Target(meaning, value, lambda z: z / (1 + z * value(z)), 0, reach**2)


def erf_exponent(reach: Real) -> Target:
    return Target(
        "erf(x) = -expm1(x P(x))",
        lambda x: mp.log(mp.erfc(x)) / x,
        lambda x: x * mp.erfc(x) / mp.erf(x),
        0,
        reach,
    )


def polynomials() -> Iterator[tuple[str, str, Target, int]]:
    slack = mp.mpf("1.005")  # a reduced argument can fall just outside its range
    half_ln2, quarter_pi = slack * mp.ln2 / 2, slack * mp.pi / 4
    ratio = slack * (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)
    expm1 = Target(
        "expm1(x) = x + x^2 P(x)",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.expm1(x),
        -half_ln2,
        half_ln2,
    )
    log_ratio = Target(
        "atanh(x) = x + x^3 / 3 + x^5 P(x^2)",
        lambda z: (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1 - z / 3) / z**2,
        lambda z: z**2,
        0,
        ratio**2,
    )
    cosine = Target(
        "cos(x) = 1 - x^2 / 2 + x^4 P(x^2)",
        lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
        lambda z: z**2 / mp.cos(mp.sqrt(z)),
        0,
        quarter_pi**2,
    )
    yield "double", "expm1", expm1, 10
    yield "double", "erf", erf_exponent(6), 25
    yield "double", "log", log_ratio, 7
    yield "double", "sin", odd_tail("sin", mp.sin, quarter_pi), 6
    yield "double", "cos", cosine, 6
    yield "double", "atan", odd_tail("atan", mp.atan, 0.5), 12

    exp2 = Target(
        "2^x = 1 + x P(x)", lambda x: (2**x - 1) / x, lambda x: x / 2**x, -slack / 2, slack / 2
    )
    log1p = Target(
        "log(1 + x) = x + x^2 P(x)",
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: x**2 / mp.log1p(x),
        mp.sqrt(0.5) - 1,
        mp.sqrt(2) - 1,
    )
    twice_log2_e = 2 / mp.ln2
    log2_ratio = Target(
        "2 atanh(x) / ln 2 = x (2 log2_e[0] + P(x^2))",
        lambda z: twice_log2_e * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - to_bits(twice_log2_e, 24),
        lambda z: 1 / twice_log2_e,
        0,
        ratio**2,
    )
    yield "float", "expm1", expm1, 5
    yield "float", "exp2", exp2, 6
    yield "float", "erf", erf_exponent(4), 9
    yield "float", "sinh", odd_tail("sinh", mp.sinh, 1), 3
    yield "float", "log", log1p, 8
    yield "float", "pow", log2_ratio, 5
    yield "float", "sin", odd_tail("sin", mp.sin, 2 * quarter_pi), 4
    yield "float", "tan", odd_tail("tan", mp.tan, quarter_pi), 6
    yield "float", "asin", odd_tail("asin", mp.asin, 0.5), 5
    yield "float", "atan", odd_tail("atan", mp.atan, 1), 8


def split(x: Real, widths: list[int], whole: Function = mp.nint) -> list[Real]:
    parts: list[Real] = []
    for width in widths:
        parts.append(to_bits(x - sum(parts), width, whole))
    return parts


def constants() -> Iterator[tuple[str, str, list[Real]]]:
    """Short parts stay exact when a whole number multiplies them."""
    yield "double", "ln2", split(mp.ln2, [40, 53])
    yield "double", "log2_e", split(1 / mp.ln2, [53, 53])
    yield "double", "log10_e", split(1 / mp.ln10, [53, 53])
    yield "double", "two_thirds", split(mp.mpf(2) / 3, [53, 53])
    yield "double", "half_pi", split(mp.pi / 2, [53, 53])
    yield "double", "short_half_pi", split(mp.pi / 2, [33, 33, 33, 53])
    yield "float", "ln2", split(mp.ln2, [24, 24])
    yield "float", "log2_e", split(1 / mp.ln2, [24])
    yield "float", "log10_e", split(1 / mp.ln10, [24])
    yield "float", "log10_2", split(mp.log10(2), [24, 24])
    yield "float", "inverse_pi", split(1 / mp.pi, [24])
    # Positive parts keep the sign of a zero argument.
    yield "float", "pi", split(mp.pi, [24, 24, 24], mp.floor)


def literal(kind: str, x: Real) -> str:
    digits, exponent = float(x).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'F' if kind == 'float' else ''}"


def array(kind: str, name: str, values: list[Real]) -> str:
    prefix = "nk_f32" if kind == "float" else "nk_f64"
    items = ", ".join(literal(kind, value) for value in values)
    return f"static const {kind} {prefix}_{name}[] = {{{items}}};"


def two_over_pi(count: int) -> str:
    with mp.workprec(32 * count + 64):
        bits = int(mp.floor(mp.ldexp(2 / mp.pi, 32 * (count - 2))))
    words = (f"0x{bits >> 32 * i & 0xFFFFFFFF:08x}" for i in reversed(range(count)))
    return f"static const uint32_t nk_two_over_pi[] = {{{', '.join(words)}}};"


def lines() -> Iterator[str]:
    yield "/* Written by scripts/fit_maths.py. Do not edit. */"
    yield "#ifndef NK_MATHS_COEFFICIENTS_H\n#define NK_MATHS_COEFFICIENTS_H\n"
    yield "#include <stdint.h>\n"
    yield "/* Each constant is the sum of its parts. */"
    for kind, name, parts in constants():
        yield array(kind, name, parts)
    yield "\n/* The bits of 2 / pi, with the binary point after the second word. */"
    yield two_over_pi(39)
    yield "\n/* The terms of each P, from the constant up, and the fit's worst relative error. */"
    for kind, name, target, count in polynomials():
        terms = fit(target, count, SIGNIFICAND_BITS[kind])
        error = f"2^{float(mp.log(worst_error(target, terms), 2)):.1f}"
        print(kind, name, error)
        yield f"\n/* {target.meaning}, within {error} */"
        yield array(kind, f"{name}_terms", terms)
    yield "\n#endif\n"


def main() -> None:
    HEADER.write_text("\n".join(lines()), encoding="ascii")
    subprocess.run(["clang-format", "-i", str(HEADER)], check=True)


if __name__ == "__main__":
    main()
