#!/usr/bin/env python3
"""Plots the speed-ups of the sparse suites, from what graft-bench -json prints. It needs Matplotlib."""

import argparse
import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

WORKS = {("spmv", None): "A x", ("spgemm", "first"): "Product, from nothing", ("spgemm", "reuse"): "Product, new values"}


@dataclass(frozen=True)
class Point:
    work: str
    workload: str
    speedup: float

    @property
    def family(self) -> str:
        return self.workload.partition(":")[0]


@dataclass(frozen=True)
class Run:
    title: str
    points: list[Point]
    entries: dict[str, float]  # of each workload


def read_run(path: Path) -> Run:
    try:
        report = json.loads(path.read_text())
    except json.JSONDecodeError as error:
        raise ValueError(f"{path}: is not what graft-bench -json prints: {error}") from error
    if not report["correct"]:
        raise ValueError(f"{path}: some of its results are wrong")
    rows = [(suite, row) for suite in ("spmv", "spgemm") for row in report["suites"].get(suite, {}).get("rows", []) if row.get("speedup")]
    if not rows:
        raise ValueError(f"{path}: has no row of spmv or spgemm that was timed beside a peer")
    peer = "cuSPARSE" if "cusparse_seconds" in rows[0][1] else "stock PETSc"
    return Run(
        title=f"Speed-up over {peer} in the same run: {report['hardware']}",
        points=[Point(WORKS[suite, row.get("phase")], row["name"], row["speedup"]) for suite, row in rows],
        entries={row["name"]: row["entries"] for suite, row in rows if suite == "spmv"},
    )


def join_runs(runs: list[Run]) -> Run:
    if len({run.title for run in runs}) > 1:
        raise ValueError("the results are not all from the same hardware and peer")
    points = [point for run in runs for point in run.points]
    if len({(point.work, point.workload) for point in points}) < len(points):
        raise ValueError("the results have a workload more than once")
    return Run(runs[0].title, points, {workload: count for run in runs for workload, count in run.entries.items()})


def mark_ratios(axes: Any, points: list[Point]) -> None:  # noqa: ANN401
    speedups = [1, *(point.speedup for point in points)]
    ticks = [tick for tick in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100) if min(speedups) / 1.5 < tick < max(speedups) * 1.5]
    axes.set_yscale("log")
    axes.set_yticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.set_yticks([], minor=True)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)


def plot_workloads(run: Run, figure: Figure) -> None:
    axes = figure.subplots()
    families = list(dict.fromkeys(point.family for point in run.points))
    if len({(point.work, point.family) for point in run.points}) < len(run.points):
        raise ValueError("a workload was run at several sizes, which the plot 'sizes' shows")
    width = 0.8 / len(WORKS)
    for k, work in enumerate(WORKS.values()):
        points = [point for point in run.points if point.work == work]
        places = [families.index(point.family) + (k - 1) * width for point in points]
        bars = axes.bar(places, [point.speedup - 1 for point in points], width, bottom=1, label=work)
        axes.bar_label(bars, [f"{point.speedup:.{2 if point.speedup < 1.1 else 1}f}" for point in points], fontsize=7)
    axes.set_xticks(range(len(families)), families, parse_math=False)
    axes.use_sticky_edges = False
    mark_ratios(axes, run.points)
    axes.legend(loc="upper left", frameon=False)


def plot_sizes(run: Run, figure: Figure) -> None:
    if not run.entries:
        raise ValueError("the results have no row of spmv, which gives a workload's size")
    panels = figure.subplots(1, len(WORKS), sharey=True)
    for axes, work in zip(panels, WORKS.values(), strict=True):
        families: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        for point in run.points:
            if point.work == work and point.workload in run.entries:
                families[point.family].append((run.entries[point.workload], point.speedup))
        for family, pairs in families.items():
            axes.plot(*zip(*sorted(pairs), strict=True), marker="o", markersize=4, label=family)
        axes.set(xscale="log", xlabel="entries", title=work)
        mark_ratios(axes, run.points)
    panels[0].legend(loc="best", frameon=False)


def main() -> None:
    plots = {"workloads": plot_workloads, "sizes": plot_sizes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", choices=plots, help="bars for each workload, or a line over the sizes of each, which needs spmv's rows")
    parser.add_argument("results", type=Path, nargs="+", help="one or more JSON files")
    parser.add_argument("picture", type=Path, help="the file to write, as SVG, PDF or PNG")
    options = parser.parse_args()
    run = join_runs([read_run(path) for path in options.results])
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "graft", "font.size": 9})
    figure = Figure(figsize=(8.5, 3.4), layout="constrained")
    figure.suptitle(run.title, fontsize=10)
    plots[options.plot](run, figure)
    figure.savefig(options.picture, metadata={"Date": None, "Creator": None} if options.picture.suffix == ".svg" else None)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"{Path(__file__).name}: {error}")
