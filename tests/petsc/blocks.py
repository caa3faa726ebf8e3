"""Reads the /*TEST ... TEST*/ comments of PETSc's examples, and expands them into cases, each of which is one run of a program."""

import itertools
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

COMMENT = re.compile(r"/\*TEST\n(.*?)TEST\*/", re.DOTALL)
FORTRAN_MARK = re.compile(r"^!", re.MULTILINE)
# {{a b}} or {{a b}separate output}, with the option that it belongs to.
LOOP = re.compile(r"(?:-(?P<option>[^\s{]+)\s*)?(?P<loop>\{\{(?P<values>[^}]*)\}[^}]*\})")
REDIRECTION = re.compile(r">\s*\S+\.tmp\s+2>&1")
PLACEHOLDER = re.compile(r"@(PETSC_\w+)@")  # another spelling of a shell variable

SECTIONS = {"build", "test", "testset"}
INHERITED = {"args", "env", "requires", "localrunfiles", "suffix"}  # a test adds to its set's value; other keys replace it
ABOUT_SHIPPED_OUTPUT = {"output_file", "filter_output", "diff_args"}  # unused, as the reference is a run on stock PETSc
KEYS = INHERITED | ABOUT_SHIPPED_OUTPUT | {"nsize", "command", "filter", "depends", "TODO", "SKIP", "timeoutfactor", "comments"}


class FormatError(ValueError):
    """A test block cannot be read."""


@dataclass(frozen=True)
class Program:
    source: str  # relative to PETSc's src
    depends: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return str(PurePosixPath(self.source).with_suffix(""))


@dataclass(frozen=True)
class Case:
    program: Program
    test: str  # the name that the variants of one test block share
    variant: str = ""
    ranks: int = 1
    args: str = ""
    command: str = ""
    env: str = ""
    filter: str = ""
    expects_error: bool = False
    requires: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    disabled: bool = False

    @property
    def name(self) -> str:
        return f"{self.test}+{self.variant}" if self.variant else self.test


@dataclass
class Section:
    kind: str
    indent: int
    settings: dict[str, str] = field(default_factory=dict)
    children: list["Section"] = field(default_factory=list)


def logical_lines(source: str) -> Iterator[str]:
    text = FORTRAN_MARK.sub("", "\n".join(COMMENT.findall(source)))
    lines = (line.partition("#")[0].rstrip() for line in text.splitlines())
    joined = "\n".join(line for line in lines if line).replace("\\\n", " ")
    return iter(joined.splitlines())


def read_sections(source: str) -> list[Section]:
    sections: list[Section] = []
    for line in logical_lines(source):
        key, colon, value = (part.strip() for part in line.partition(":"))
        indent = len(line) - len(line.lstrip())
        if not colon or key not in SECTIONS | KEYS:
            raise FormatError(f"cannot read the line '{line.strip()}'")
        if key in SECTIONS:
            nested = bool(sections) and indent > sections[-1].indent
            (sections[-1].children if nested else sections).append(Section(key, indent))
            continue
        if not sections:
            raise FormatError(f"the line '{line.strip()}' belongs to no test")
        owner = sections[-1]
        if owner.children and indent > owner.children[-1].indent:
            owner = owner.children[-1]
        owner.settings[key] = f"{owner.settings.get(key, '')} {value}".strip()
    return sections


def inherit(parent: dict[str, str], child: dict[str, str]) -> dict[str, str]:
    sums = {key: f"{parent[key]} {child[key]}".strip() for key in INHERITED if key in parent and key in child}
    return parent | child | sums


def tests_of(section: Section) -> Iterator[tuple[str, dict[str, str]]]:
    """Gives each test's settings. A set's tests that have no suffix get a letter."""
    if not section.children:
        yield "", section.settings
    letters = iter(string.ascii_letters)
    for child in section.children:
        yield "" if child.settings.get("suffix") else f"+{next(letters)}", inherit(section.settings, child.settings)


def expand_loops(text: str) -> Iterator[tuple[list[str], str]]:
    """Gives the text with each combination of its loops' values, and labels that name the values."""
    loops = list(LOOP.finditer(text))
    for values in itertools.product(*(dict.fromkeys(loop["values"].split()) for loop in loops)):
        expanded = text
        for loop, value in zip(loops, values, strict=True):
            expanded = expanded.replace(loop["loop"], f" {value} ", 1)
        yield [f"{loop['option'] or 'nsize'}={value}" for loop, value in zip(loops, values, strict=True)], " ".join(expanded.split())


def variants_of(program: Program, test: str, settings: dict[str, str]) -> Iterator[Case]:
    sizes = expand_loops(settings.get("nsize", "1"))
    text = REDIRECTION.sub("", settings.get("args", ""))
    arguments = expand_loops(PLACEHOLDER.sub(r"$\1", text))
    output_filter = settings.get("filter", "")
    for (size_labels, size), (labels, args) in itertools.product(sizes, arguments):
        if not size.isdigit():
            raise FormatError(f"nsize is '{size}' in {test}")
        yield Case(
            program=program,
            test=test,
            variant=",".join(size_labels + labels),
            ranks=int(size),
            args=args,
            command=settings.get("command", ""),
            env=settings.get("env", ""),
            filter=output_filter.removeprefix("Error:").strip(),
            expects_error=output_filter.startswith("Error:"),
            requires=tuple(settings.get("requires", "").split()),
            files=tuple(settings.get("localrunfiles", "").split()),
            disabled="TODO" in settings or "SKIP" in settings,
        )


def read_cases(path: str, source: str) -> list[Case]:
    """Gives the cases of the source text, which is that of the file `path` under PETSc's src."""
    sections = read_sections(source)
    build = next((section.settings for section in sections if section.kind == "build"), {})
    program = Program(path, tuple(build.get("depends", "").split()))
    cases: list[Case] = []
    for section in sections:
        if section.kind == "build":
            continue
        for letter, settings in tests_of(section):
            suffix = "_".join(settings.get("suffix", "").split()) or "1"
            cases += variants_of(program, f"{program.name}_{suffix}{letter}", inherit(build, settings))
    return cases
