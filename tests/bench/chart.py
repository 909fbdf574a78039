"""Draws each ratio of the performance page that has a target, as a bar on a log scale."""

import math
import re
from html import escape

LABELS, PLOT, LINE = 470, 400, 18
LOWEST, HIGHEST = 1 / 8, 1024
TARGETED = re.compile(r"^\| (.+?) \|.*\| \**([\d.]+)×\** \| ([\d.]+)×: (met|\*\*missed)", re.M)


def position(ratio):
    ratio = min(max(ratio, LOWEST), HIGHEST)
    return round(LABELS + PLOT * math.log(ratio / LOWEST) / math.log(HIGHEST / LOWEST), 1)


def draw(page, path):
    rows = []
    for section in page.split("\n## ")[1:]:
        if found := TARGETED.findall(section):
            rows += [(section.partition("\n")[0], "", "", ""), *found]
    height = LINE * (len(rows) + 3)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LABELS + PLOT + 50}" height="{height}" '
        'font-family="sans-serif" font-size="11"><rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LABELS - 8}" y="{LINE}" text-anchor="end" fill="#666">'
        "Times the peer's speed. A tick marks the target.</text>",
    ]
    for ratio in (0.25, 1, 4, 16, 64, 256):
        x = position(ratio)
        parts.append(f'<path d="M{x} {LINE + 5}V{height - 8}" stroke="#ddd"/>')
        parts.append(f'<text x="{x}" y="{LINE}" text-anchor="middle">{ratio:g}×</text>')
    for index, (name, ratio, target, outcome) in enumerate(rows):
        y, label = LINE * (index + 2) + 4, escape(re.sub(r"[*`]| \(.*", "", name))
        if not ratio:
            parts.append(f'<text x="8" y="{y + 4}" font-weight="bold">{label}</text>')
            continue
        x, even = position(float(ratio)), position(1)
        colour = "#3b7ea1" if outcome == "met" else "#c4622d"
        right = max(x, even, position(float(target))) + 6
        parts.append(
            f'<text x="{LABELS - 8}" y="{y + 4}" text-anchor="end">{label}</text>'
            f'<path d="M{even} {y}H{x}" stroke="{colour}" stroke-width="11"/>'
            f'<path d="M{position(float(target))} {y - 8}v16" stroke="#000"/>'
            f'<text x="{right:.1f}" y="{y + 4}" fill="{colour}">{ratio}×</text>'
        )
    path.write_text("\n".join(parts) + "\n</svg>\n")
