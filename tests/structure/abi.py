"""Compares the binary interface that the public headers declare with the one in abi.txt.

usage: abi.py REPOSITORY [--record]

Nothing that is recorded may change or go. --record adds what is new, and refuses anything else.
"""
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

# A struct may grow at its end if it begins with its size. So may these, which only the library
# allocates, and which it hands out one at a time.
HANDED_OUT = {
    "advisory", "call", "context_info", "device", "operation", "partition", "port",
    "profile", "profile_buffer", "profile_node", "profile_output", "profile_span", "profile_step",
    "tuning_info",
}

Facts = dict[str, str]


@dataclass
class Entry:
    """One entry of the compiler's debugging information."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)
    type: "Entry | None" = None

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")


def run(*command: str | Path, source: str | None = None) -> str:
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def parse_entries(dump: str) -> list[Entry]:
    parents: list[Entry] = []
    by_offset: dict[int, Entry] = {}
    for line in dump.splitlines():
        if match := re.match(r" <(\d+)><(\w+)>: .*\(DW_TAG_(\w+)\)", line):
            entry = by_offset[int(match[2], 16)] = Entry(match[3])
            parents[int(match[1]):] = [entry]
            if len(parents) > 1:
                parents[-2].children.append(entry)
        elif match := re.match(r" +<\w+> +DW_AT_(\w+) *: (?:\(.*\): )?(\S.*)", line):
            parents[-1].attributes[match[1]] = match[2].strip()
    for entry in by_offset.values():
        if "type" in entry.attributes:
            entry.type = by_offset[int(entry.attributes["type"].strip("<>"), 16)]
    return parents[0].children


def spell(entry: Entry | None) -> str:
    """A type, without the `const` that makes no difference to a binary."""
    if entry is None:
        return "void"
    if entry.name:
        return entry.name
    if entry.tag == "pointer_type":
        return spell(entry.type) + "*"
    if entry.tag == "array_type":
        sizes = (int(axis.attributes["upper_bound"], 0) + 1 for axis in entry.children)
        return spell(entry.type) + "".join(f"[{size}]" for size in sizes)
    if entry.tag == "subroutine_type":
        parameters = (spell(each.type) if each.type else "..." for each in entry.children)
        return f"{spell(entry.type)}({', '.join(parameters)})"
    return spell(entry.type)


def describe_fields(owner: str, entry: Entry, start: int = 0) -> Facts:
    facts: Facts = {}
    for member in entry.children:
        offset = start + int(member.attributes.get("data_member_location", "0"), 0)
        name, kind = f"{owner}.{member.name}".rstrip("."), member.type
        if kind and not kind.name and kind.tag in ("structure_type", "union_type"):
            facts |= describe_fields(name, kind, offset)
        else:
            facts[f"field {name}"] = f"{offset} {spell(kind)}"
    return facts


def describe(entry: Entry) -> Facts:
    if entry.tag == "variable" and entry.type:
        return {f"function {entry.name.removeprefix('to_')}": spell(entry.type.type)}
    if entry.tag == "enumeration_type":
        return {f"constant {each.name}": str(int(each.attributes["const_value"], 0))
                for each in entry.children if each.name.startswith("NEAP_")}
    if not entry.name.startswith("neap_"):
        return {}
    if entry.tag in ("structure_type", "union_type") and entry.children:
        size = str(int(entry.attributes["byte_size"], 0))
        return {f"struct {entry.name}": size} | describe_fields(entry.name, entry)
    if entry.tag == "typedef" and spell(entry.type) != entry.name:
        return {f"type {entry.name}": spell(entry.type)}
    return {}


def declared_facts(root: Path) -> Facts:
    folders = [root / "engine/include", root / "lua/include"]
    headers = sorted(header for folder in folders for header in folder.glob("neap/*.h"))
    text = "\n".join(header.read_text() for header in headers)
    source = [f"#include <neap/{header.name}>" for header in headers]
    source += [f"__typeof__({name}) *to_{name};"
               for name in re.findall(r"^NEAP_API [^(;]*?(\w+)\(", text, re.MULTILINE)]
    with tempfile.TemporaryDirectory() as scratch:
        run("gcc", "-g", "-fno-eliminate-unused-debug-types", *(f"-I{each}" for each in folders),
            "-c", "-o", f"{scratch}/abi.o", "-xc", "-", source="\n".join(source))
        entries = parse_entries(run("env", "LC_ALL=C", "readelf", "-wi", f"{scratch}/abi.o"))
    macros = re.findall(r"^#define (NEAP_\w+) +(\(.*\)|\d+|SIZE_MAX)", text, re.MULTILINE)
    facts = {f"constant {name}": value for name, value in macros}
    for entry in entries:
        facts |= describe(entry)
    return facts


def may_grow(struct: str, recorded: Facts) -> bool:
    is_inside_another = any(re.fullmatch(rf"\d+ {struct}(\[\d+\])*", each) for each in recorded.values())
    return not is_inside_another and (
        recorded.get(f"field {struct}.size") == "0 size_t" or struct.removeprefix("neap_") in HANDED_OUT)


def breaks(recorded: Facts, declared: Facts) -> list[str]:
    found = []
    for key, old in recorded.items():
        kind, name = key.split()
        new = declared.get(key)
        if new is None:
            found.append(f"{key} is gone")
        elif new != old and not (kind == "struct" and int(new) > int(old) and may_grow(name, recorded)):
            found.append(f"{key} was {old}, and is {new}")
    for key, new in declared.items():
        struct = key.split()[1].partition(".")[0]
        size = recorded.get(f"struct {struct}")
        # An old caller leaves garbage in the padding, and its size covers that.
        if key not in recorded and size and recorded.get(f"field {struct}.size") == "0 size_t":
            if int(new.split()[0]) < int(size):
                found.append(f"{key} is new, but lies within the {size} bytes of the old struct")
    return found


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--record"]):
        sys.exit(__doc__)
    record = Path(__file__).with_name("abi.txt")
    lines = record.read_text().splitlines()
    recorded = {key: value for key, _, value in (line.partition(": ") for line in lines)}
    declared = declared_facts(Path(sys.argv[1]))
    if problems := breaks(recorded, declared):
        print("Programs that are built already would break:", *problems, sep="\n  ")
        return 1
    if sys.argv[2:]:
        record.write_text("".join(f"{key}: {declared[key]}\n" for key in sorted(declared)))
    elif news := sorted(declared.keys() - recorded.keys()):
        print(f"Compatible, but not recorded yet. Run: python3 {sys.argv[0]} {sys.argv[1]} --record",
              *news, sep="\n  ")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
