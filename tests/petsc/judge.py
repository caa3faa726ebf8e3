"""Runs a case on stock PETSc and under takeover, and gives the verdict."""

import functools
from dataclasses import dataclass

from blocks import Case
from cache import CompileError
from compare import difference, error_message, same_error
from launch import Launcher, Run
from results import BAD, Result, Verdict
from selection import Exemption, names_of

DIRECTIONS = ("up", "down", "zero")


def describe_failure(run: Run) -> str:
    return f"exit status {run.status} {error_message(run.log)}".strip()


@dataclass(frozen=True)
class Judge:
    launcher: Launcher
    exemptions: list[Exemption]

    def judge(self, case: Case) -> Result:
        device = self.launcher.device
        try:
            stock = self.launcher.stock(case)
        except CompileError as error:
            return Result(case.name, device, Verdict.STOCK_FAILS, f"does not compile: {str(error)[:300]}")
        if stock.status:
            return Result(case.name, device, Verdict.STOCK_SLOW if stock.out_of_time else Verdict.STOCK_FAILS, describe_failure(stock))
        takeover = self.launcher.takeover(case)
        verdict, detail = self.compare(case, stock, takeover)
        if verdict in BAD:
            self.keep(case, stock, takeover)
        return Result(case.name, device, verdict, detail, takeover.device_calls or 0, round(stock.seconds, 2), round(takeover.seconds, 2))

    def compare(self, case: Case, stock: Run, takeover: Run) -> tuple[Verdict, str]:
        if takeover.out_of_time:
            return Verdict.UNFINISHED, describe_failure(takeover)
        if takeover.status:
            is_rounding = any(same_error(run.log, takeover.log) for run in self.rounded(case) if run.status)
            return Verdict.SENSITIVE if is_rounding else Verdict.FAILED, describe_failure(takeover)
        if takeover.device_calls is None and not (case.expects_error or "PETSC ERROR" in stock.log):
            return Verdict.FAILED, "Graft wrote no usage report"
        if takeover.output == stock.output:
            return Verdict.IDENTICAL, ""
        exemptions = [entry for entry in self.exemptions if entry.cases & names_of(case)]

        def compared(run: Run) -> str:
            return functools.reduce(lambda output, entry: entry.ignored.sub("", output), exemptions, run.output)

        verdict = Verdict.CLOSE
        if detail := difference(compared(stock), compared(takeover)):
            verdict = Verdict.SENSITIVE
            rounded = [compared(run) for run in self.rounded(case) if run.status == 0]
            if message := difference(compared(stock), compared(takeover), rounded):
                return Verdict.FAILED, message
        return (Verdict.LISTED, exemptions[0].reason) if exemptions else (verdict, detail)

    def rounded(self, case: Case) -> list[Run]:
        return [self.launcher.stock(case, direction) for direction in DIRECTIONS]

    def keep(self, case: Case, stock: Run, takeover: Run) -> None:
        folder = self.launcher.cache.folder / "failures" / self.launcher.device / case.name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "command").write_text(takeover.command + "\n")
        (folder / "stock").write_text(stock.log)
        (folder / "takeover").write_text(takeover.log)
