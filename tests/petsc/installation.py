"""What an installed PETSc offers: its examples, its configuration, and the way to compile against it."""

import os
import re
import shlex
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

from blocks import Case, FormatError, read_cases

PACKAGES = ("vec", "mat", "ksp", "snes")
# For each language, PETSc's variables for the compiler and its flags.
COMPILERS = {".c": ("CC", "PETSC_CC_INCLUDES"), ".cxx": ("CXX", "PETSC_CC_INCLUDES"), ".F90": ("FC", "FC_FLAGS", "PETSC_FC_INCLUDES")}
CONFIGURATION = Path("include/petscconf.h")
EXAMPLES = Path("share/petsc/examples/src")

# X displays need no rule, as every run has -nox.
NETWORK_OPTIONS = re.compile(r"socket|saws|glvis|://", re.IGNORECASE)
NETWORK_CALLS = re.compile(r"ViewerSocket|VIEWER_SOCKET|SAWs", re.IGNORECASE)

MACROS = {
    "complex": "PETSC_USE_COMPLEX",
    "debug": "PETSC_USE_DEBUG",
    "single": "PETSC_USE_REAL_SINGLE",
    "double": "PETSC_USE_REAL_DOUBLE",
    "__float128": "PETSC_USE_REAL___FLOAT128",
    "__fp16": "PETSC_USE_REAL___FP16",
}
SIZES = {"int32": ("INT", "4"), "int64": ("INT", "8"), "long32": ("LONG", "4"), "long64": ("LONG", "8")}


def default_prefix() -> Path:
    if "PETSC_DIR" in os.environ:
        return Path(os.environ["PETSC_DIR"], os.environ.get("PETSC_ARCH", ""))
    return Path(subprocess.check_output(["pkg-config", "--variable=prefix", "petsc"], text=True).strip())


def is_met(requirement: str, macros: dict[str, str]) -> bool:
    if requirement.startswith("!"):
        return not is_met(requirement[1:], macros)
    if requirement == "datafilespath":
        return bool(os.environ.get("DATAFILESPATH"))
    if requirement in SIZES:
        kind, size = SIZES[requirement]
        return macros.get(f"PETSC_SIZEOF_{kind}") == size
    if defined := re.fullmatch(r"defined\((\w+)\)", requirement, re.IGNORECASE):
        return defined[1] in macros
    return MACROS.get(requirement, f"PETSC_HAVE_{requirement.upper()}") in macros


class Installation:
    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix.resolve()
        self.macros = dict(re.findall(r"^#define (\w+) *(.*)", (prefix / CONFIGURATION).read_text(), re.MULTILINE))
        in_source_tree = (self.prefix.parent / "src/vec").is_dir()
        self.root = self.prefix.parent if in_source_tree else self.prefix
        self.examples = self.root / ("src" if in_source_tree else EXAMPLES)
        self.networked: set[str] = set()

    def find_cases(self) -> list[Case]:
        cases: list[Case] = []
        for path in sorted(path for package in PACKAGES for path in (self.examples / package).rglob("*") if path.suffix in COMPILERS):
            name, source = str(path.relative_to(self.examples)), path.read_text(errors="replace")
            if NETWORK_CALLS.search(source):
                self.networked.add(name)
            try:
                cases += read_cases(name, source)
            except FormatError as error:
                raise FormatError(f"{path}: {error}") from None
        return cases

    def obstacle(self, case: Case) -> str:
        """Says why the case cannot be run here, if it cannot."""
        if not all(is_met(requirement, self.macros) for requirement in case.requires):
            return "requirement not met"
        if case.disabled:
            return "disabled by PETSc"
        if case.program.source in self.networked or NETWORK_OPTIONS.search(case.args):
            return "may open a socket"
        return ""

    def shell_variables(self) -> dict[str, str]:
        """Gives the variables that test blocks use."""
        return {
            "PETSC_DIR": str(self.root),
            "wPETSC_DIR": str(self.root),
            "PETSC_INDEX_SIZE": "64" if "PETSC_USE_64BIT_INDICES" in self.macros else "32",
            "PETSC_SCALAR_SIZE": "64",
        }

    @cached_property
    def variables(self) -> dict[str, str]:
        text = (self.prefix / "lib/petsc/conf/petscvariables").read_text()
        return dict(re.findall(r"^(\w+) *= *(.*)", text, re.MULTILINE))

    def compile_command(self, sources: list[Path], output: Path) -> list[str]:
        compiler = [word for key in COMPILERS[sources[0].suffix] for word in shlex.split(self.variables[key])]
        libraries = shlex.split(self.variables["PETSC_WITH_EXTERNAL_LIB"])
        linker = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []  # the default one takes longer than the compiler
        linker.append(f"-Wl,-rpath,{self.prefix}/lib")  # Debian's builds share the name of their library
        return [*compiler, "-O0", "-w", "-s", *map(str, sources), "-o", str(output), *linker, "-Wl,--as-needed", *libraries]
