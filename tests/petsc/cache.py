"""A folder of compiled programs and of their runs on stock PETSc. Several runners may share it."""

import hashlib
import re
import shutil
import subprocess
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from blocks import Case, Program
from installation import COMPILERS, CONFIGURATION, EXAMPLES, Installation

DATA_FILE = re.compile(r"\$\{w?PETSC_DIR\}/([^\s$]*)")


class CompileError(Exception):
    """A program does not compile against stock PETSc."""


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a name to write to, so that `path` appears only when it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        draft.replace(path)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.copy(source, target)


class Cache:
    def __init__(self, folder: Path, petsc: Installation) -> None:
        self.folder = folder.resolve()
        self.petsc = petsc
        self.configuration = (petsc.prefix / CONFIGURATION).read_bytes()
        self.locks: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)

    def program(self, program: Program) -> Path:
        source = self.petsc.examples / program.source
        others = [source.parent / name for name in program.depends if Path(name).suffix in COMPILERS]
        return self.compiled([source, *others], source.stem)

    def rounding_library(self) -> Path:
        return self.compiled([Path(__file__).resolve().with_name("rounding.c")], "rounding.so", "-shared", "-fPIC")

    def compiled(self, sources: list[Path], name: str, *flags: str) -> Path:
        path = self.folder / "programs" / digest(self.configuration, sources[0].read_bytes()) / name
        with self.locks[path]:
            if not path.exists():
                with replacing(path) as draft:
                    command = [*self.petsc.compile_command(sources, draft), *flags]
                    compiler = subprocess.run(command, cwd=draft.parent, capture_output=True, text=True, check=False)
                    if compiler.returncode:
                        raise CompileError(compiler.stderr)
        return path

    def export(self, cases: list[Case], target: Path) -> None:
        """Makes a folder that serves these cases as both PETSc's prefix and the cache, on a machine with only PETSc's libraries."""
        petsc = self.petsc
        programs = {self.rounding_library()}
        examples: set[Path] = set()
        data: set[str] = set()
        for case in cases:
            try:
                programs.add(self.program(case.program))
            except CompileError:
                print(f"{case.name}: left out, as it does not compile")
                continue
            source = Path(case.program.source)
            examples.update([source, *(source.parent / name for name in case.files)])
            data.update(DATA_FILE.findall(case.args))
        copy(petsc.prefix / CONFIGURATION, target / CONFIGURATION)
        for path in programs:
            copy(path, target / path.relative_to(self.folder))
        for path in examples:
            copy(petsc.examples / path, target / EXAMPLES / path)
        for name in data:
            for path in petsc.root.glob(f"{name}*"):  # the name may end in a variable, or have an .info file
                copy(path, target / path.relative_to(petsc.root))
