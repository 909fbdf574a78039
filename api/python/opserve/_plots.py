"""Small charts as SVG, which a notebook shows with no script and no plotting library."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 640, 190
LEFT, RIGHT, TOP, BOTTOM = 56, 10, 24, 24
MOST_LABELS = 10
WIDEST_BAR = 48
# Each can be told from the others on a light or a dark page, also without colour vision.
BLUE, RED, AMBER = "#3b82c4", "#d6451f", "#e6b422"


@dataclass(frozen=True)
class Bar:
    label: str  # under it
    height: float  # an infinite one reaches the edge, and is pale
    colour: str
    tip: str


def label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def round_above(value: float) -> float:
    """The next number of one digit, such as 40 for 37."""
    unit = 10.0 ** math.floor(math.log10(value)) if value > 0 else 1.0
    return math.ceil(value / unit) * unit


def bar_chart(title: str, bars: Sequence[Bar]) -> str:
    if not bars:
        return ""
    finite = [bar.height for bar in bars if math.isfinite(bar.height)]
    low = -round_above(-min([0.0, *finite]))
    high = round_above(max([0.0, *finite])) or 1.0

    def y_of(value: float) -> float:
        share = (min(max(value, low), high) - low) / (high - low)
        return HEIGHT - BOTTOM - share * (HEIGHT - TOP - BOTTOM)

    parts = [label(0, 12, title, "start")]
    for tick in sorted({0.0, high / 2, high} | ({low} if -low > high / 8 else set())):
        y = y_of(tick)
        parts.append(f'<path d="M{LEFT} {y:.1f}H{WIDTH - RIGHT}" stroke="gray" opacity=".4"/>')
        parts.append(label(LEFT - 6, y + 4, f"{tick:g}", "end"))
    step = (WIDTH - LEFT - RIGHT) / len(bars)
    width = max(min(0.8 * step, WIDEST_BAR), 1)
    # Where bars overlap, those that mark an error are drawn last.
    for index, bar in sorted(enumerate(bars), key=lambda item: item[1].colour != BLUE):
        middle = LEFT + (index + 0.5) * step
        top, base = sorted([y_of(0 if math.isnan(bar.height) else bar.height), y_of(0)])
        height = max(base - top, 2 if bar.height or bar.colour != BLUE else 0)
        parts.append(
            f'<rect x="{middle - width / 2:.1f}" y="{base - height:.1f}" width="{width:.1f}"'
            f' height="{height:.1f}" fill="{bar.colour}"'
            f' opacity="{0.35 if math.isinf(bar.height) else 1}">'
            f"<title>{escape(bar.tip)}</title></rect>"
        )
        if index % math.ceil(len(bars) / MOST_LABELS) == 0:
            parts.append(label(middle, HEIGHT - 8, bar.label, "middle"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(title)}"'
        f' viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" style="max-width:100%;display:block"'
        f' fill="currentColor" font-size="11" font-family="sans-serif">{"".join(parts)}</svg>'
    )
