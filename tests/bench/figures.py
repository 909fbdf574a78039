"""Rows as Markdown."""

import statistics


def markdown(lines):
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def with_spread(samples, unit):
    middle = statistics.median(samples)
    low, _, high = statistics.quantiles(samples) if len(samples) > 1 else [middle] * 3
    spread = f" ±{50 * (high - low) / middle:.0f}%" if len(samples) > 1 else ""
    return f"{figure(middle)} {unit}{spread}"


def verdict(target, is_met, unit="×"):
    return "" if target is None else f"{target:g}{unit}: {'met' if is_met else '**missed**'}"


def cells(row):
    name = f"{row.name} ({row.note})" if row.note else row.name
    ours = with_spread(row.ours, row.unit)
    if not row.peer:
        margin = statistics.median(row.ours) - (row.target or 0)
        is_met = margin <= 0 if row.lower_is_better else margin >= 0
        return [name, ours, "", "", verdict(row.target, is_met, f" {row.unit}")]
    target = None if row.group else row.target
    peer = f"{with_spread(row.peer, row.unit)}, {row.peer_name}"
    return [name, ours, peer, f"{row.ratio:.2f}×", verdict(target, row.ratio >= (target or 0))]


def full_table(rows):
    lines = [["Work", "opserve", "Peer", "Ratio", "Target"], ["---", "--:", "---", "--:", "---"]]
    for group in dict.fromkeys(row.group for row in rows):
        members = [row for row in rows if row.group == group]
        lines += map(cells, members)
        if group:
            mean, target = statistics.geometric_mean(r.ratio for r in members), members[0].target
            met = verdict(target, mean >= (target or 0))
            lines.append([f"**{group}**, geometric mean", "", "", f"**{mean:.2f}×**", met])
    return markdown(lines)
