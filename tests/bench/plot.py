"""Draws the manual's plot from the suite's figures: plot.py benchmark.json speed.svg. Needs Matplotlib."""

import json
import sys
from pathlib import Path

from matplotlib import pyplot as plt
from suite import SET

SERIES = {
    "osier_us": ("Osier", "#1b7f79"),
    "stable_us": ("Osier, stable order", "#72b7b2"),
    "levels_us": ("Osier, level tables", "#b8c4c9"),
    "opensubdiv_us": ("OpenSubdiv", "#d9822b"),
}

runs = json.loads(Path(sys.argv[1]).read_text())
titles = [f"{name} {level}" for name, level in SET]
plt.rcParams["svg.fonttype"] = "none"
figure, axes = plt.subplots(figsize=(9, 3.6), layout="constrained")
for place, (key, (label, colour)) in enumerate(SERIES.items()):
    ratios = [runs[title][key] / runs[title]["floor_us"] for title in titles]
    bars = axes.bar([i + 0.21 * (place - 1.5) for i in range(len(titles))], ratios, 0.2, label=label, color=colour)
    axes.bar_label(bars, fmt="%.1f", fontsize=8)
axes.set_xticks(range(len(titles)), titles)
axes.set_ylabel("time of a frame / write floor")
axes.spines[["top", "right"]].set_visible(False)
axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(SERIES), frameon=False)
figure.savefig(sys.argv[2], metadata={"Date": None})
