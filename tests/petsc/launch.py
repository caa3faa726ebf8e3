"""Runs one case in a scratch folder, on stock PETSc or under takeover."""

import json
import os
import shlex
import signal
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from blocks import Case
from cache import Cache, copy, digest, replacing

# As in PETSc's own harness. With -malloc_dump a leak is part of the output, and -nox keeps every drawing from the display.
HARNESS_OPTIONS = "-petsc_ci -check_pointer_intensity 0 -error_output_stdout -malloc_dump -use_gpu_aware_mpi 0 -nox -nox_warning"
HARNESS_OPTIONS += " -options_left 0"  # as all but a debugging PETSc assume
TAKEOVER_OPTIONS = "-graft -graft_min_size 0 -graft_min_level_size 0"
DEFAULTS = {
    "HWLOC_COMPONENTS": "-gl,-opencl,-pci,-linuxio",  # MPI's search for displays and cards takes longer than most cases
    "HWLOC_PLUGINS_PATH": os.devnull,
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
WITHHELD = ("DISPLAY", "OMPI_MCA_orte_top_session_dir")  # runs must not share MPI's temporary folder
OUT_OF_TIME = (124, 128 + signal.SIGXCPU, -signal.SIGXCPU)  # the first is from timeout(1)
REPORT = "graft-usage.json"


@dataclass(frozen=True)
class Limits:
    stock: int  # seconds of CPU for each process
    takeover: int
    wall: int  # seconds for each run


@dataclass(frozen=True)
class Run:
    command: str
    status: int
    output: str  # after the case's filter
    log: str  # all that was printed
    seconds: float  # of CPU
    device_calls: int | None  # None if Graft wrote no report

    @property
    def out_of_time(self) -> bool:
        return self.status in OUT_OF_TIME


def read_device_calls(report: Path) -> int | None:
    return int(json.loads(report.read_text())["device_calls"]) if report.exists() else None


@dataclass(frozen=True)
class Launcher:
    cache: Cache
    mpiexec: str
    library: Path
    device: str
    limits: Limits

    def stock(self, case: Case, rounding: str = "") -> Run:
        program = self.cache.program(case.program)
        key = digest(repr((program.parent.name, case, rounding, HARNESS_OPTIONS)).encode())
        path = self.cache.folder / "stock" / f"{key}.json"
        if path.exists():
            return Run(**json.loads(path.read_text()))
        run = self.launch(case, HARNESS_OPTIONS, self.limits.stock, rounding)
        if run.status == 0:
            with replacing(path) as draft:
                draft.write_text(json.dumps(asdict(run)))
        return run

    def takeover(self, case: Case) -> Run:
        options = f'-dll_append "{self.library}" -graft_device {self.device} -graft_view_json {REPORT}'
        return self.launch(case, f"{HARNESS_OPTIONS} {TAKEOVER_OPTIONS} {options}", self.limits.takeover)

    def prepare(self, case: Case, folder: Path, rounding: str) -> str:
        """Fills the folder, and gives the shell command that runs the case there."""
        program = self.cache.program(case.program)
        (folder / program.name).symlink_to(program)
        for name in case.files:
            copy((self.cache.petsc.examples / case.program.source).parent / name, folder / name)
        executable = f"./{program.name}"
        if rounding:
            (folder / "rounding.so").symlink_to(self.cache.rounding_library())
            executable = f"env LD_PRELOAD=./rounding.so ROUNDING_DIRECTION={rounding} {executable}"
        exports = f"export {case.env}; " if case.env else ""
        if case.command:
            return (
                f"{exports}mpiexec={shlex.quote(self.mpiexec)} exec={shlex.quote(executable)} args={shlex.quote(case.args)}; {case.command}"
            )
        launcher = f"{self.mpiexec} -n {case.ranks} " if case.ranks > 1 else ""
        return f"{exports}{launcher}{executable} {case.args}"

    def launch(self, case: Case, options: str, cpu_limit: int, rounding: str = "") -> Run:
        with tempfile.TemporaryDirectory(prefix="graft-petsc-") as scratch:
            folder = Path(scratch)
            command = self.prepare(case, folder, rounding)
            variables = self.cache.petsc.shell_variables() | {"PETSC_OPTIONS": options}
            inherited = {name: value for name, value in os.environ.items() if name not in WITHHELD}
            environment = DEFAULTS | inherited | variables | {"TMPDIR": scratch, "LC_ALL": "C"}
            status, seconds = self.execute(f"ulimit -S -c 0 -t {cpu_limit}; {command}", folder, environment)
            output, errors = ((folder / name).read_text(errors="replace") for name in ("stdout.log", "stderr.log"))
            log = output + errors
            if case.expects_error and status not in OUT_OF_TIME:
                status, output = 0, log
            if case.filter and status == 0:
                filtered = subprocess.run(
                    ["bash", "-c", case.filter],
                    input=output,
                    cwd=folder,
                    env=environment,
                    capture_output=True,
                    errors="replace",
                    check=False,
                )
                # The status of grep says only whether anything was left.
                status, output, log = int(bool(filtered.stderr)), filtered.stdout, log + filtered.stderr
            exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
            return Run(f"export {exports}; {command}", status, output, log, seconds, read_device_calls(folder / REPORT))

    def execute(self, command: str, folder: Path, environment: dict[str, str]) -> tuple[int, float]:
        """Gives the exit status and the seconds of CPU."""
        arguments = ["timeout", "--kill-after=5", str(self.limits.wall), "bash", "-c", command]
        with (folder / "stdout.log").open("w") as output, (folder / "stderr.log").open("w") as errors:
            process = subprocess.Popen(arguments, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        return process.returncode, usage.ru_utime + usage.ru_stime
