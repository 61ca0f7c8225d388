"""Draws the manual's plot from the figures of hosts.py: plot.py hosts.json speed.svg. Needs Matplotlib."""

import json
import sys
from pathlib import Path

from hosts import SET
from matplotlib import pyplot as plt

SERIES = {
    "positions": ("Positions", "#1b7f79"),
    "positions_stable": ("in the stable order", "#72b7b2"),
    "normals": ("With normals", "#b3621a"),
    "normals_stable": ("in the stable order", "#e8b07a"),
    "whole_vertices": ("With UVs too", "#4c78a8"),
    "transpose": ("Transpose", "#b8c4c9"),
}
WIDTH = 0.145

runs = json.loads(Path(sys.argv[1]).read_text())["frames"]
plt.rcParams["svg.fonttype"] = "none"
figure, axes = plt.subplots(figsize=(9, 3.6), layout="constrained")
for place, (work, (label, colour)) in enumerate(SERIES.items()):
    ratios = [runs[name][work]["us"] / runs[name][work]["floor_us"] for name in SET]
    middles = [i + WIDTH * (place - (len(SERIES) - 1) / 2) for i in range(len(SET))]
    axes.bar_label(axes.bar(middles, ratios, 0.95 * WIDTH, label=label, color=colour), fmt="%.1f", fontsize=8)
axes.set_xticks(range(len(SET)), [f"{name} {level}" for name, level in SET.items()])
axes.set_ylabel("time of a frame / write floor")
axes.spines[["top", "right"]].set_visible(False)
axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(SERIES), frameon=False, fontsize=9)
figure.savefig(sys.argv[2], metadata={"Date": None})
