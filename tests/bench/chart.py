"""Draws the README's chart: `bench_peers --json | chart.py docs/speed.svg`. It needs `pip install matplotlib`."""

import json
import sys
from typing import Any

from matplotlib import pyplot, ticker

COLOURS = {"cuBLAS": "#2a7f3f", "CLBlast": "#9a9a9a", "OpenBLAS": "#2b6cb0"}


def draw(report: dict[str, Any], path: str) -> None:
    results = report["results"]
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "clhone", "font.size": 8})
    figure, axes = pyplot.subplots(figsize=(9, 3.6), layout="constrained")
    for peer in (name for name in COLOURS if name in report["peers"]):
        ratios = {place: result[peer]["ratio"] for place, result in enumerate(results) if peer in result}
        axes.scatter(list(ratios), list(ratios.values()), color=COLOURS[peer], label=f"against {peer}", zorder=3)
    axes.set_xticks(range(len(results)), [result["problem"] for result in results], rotation=45, ha="right")
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}x"))
    axes.axhline(1, color="black", linewidth=0.8)
    axes.grid(color="#e4e4e4")
    axes.set_title(f"How many times as fast clhone is, in f32 on the {report['device']}")
    axes.legend(loc="upper left")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    draw(json.load(sys.stdin), sys.argv[1])
