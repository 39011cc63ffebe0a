"""The race's bar chart, as SVG."""

from html import escape

COLOURS = {"cat": "#8c959f", "tiersort": "#1a7f37", "Polars": "#0969da", "DuckDB": "#bf8700"}
WIDTH, LEFT, RIGHT, BAR, GAP, TOP = 760, 190, 70, 15, 14, 44


def draw(rows: list[tuple[str, dict[str, float]]]) -> str:
    """`rows` has each workload's name, and each tool's seconds."""
    scale = (WIDTH - LEFT - RIGHT) / max(seconds[tool] for _, seconds in rows for tool in COLOURS)
    parts = ['<text x="12" y="24" font-weight="bold">Seconds for the whole process (shorter is faster)</text>']
    y = TOP
    for name, seconds in rows:
        parts.append(f'<text x="12" y="{y + 2 * BAR + 4}" font-weight="bold">{escape(name)}</text>')
        for tool, colour in COLOURS.items():
            length = seconds[tool] * scale
            parts += [
                f'<text x="{LEFT - 6}" y="{y + BAR - 4}" text-anchor="end">{tool}</text>',
                f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR - 3}" fill="{colour}"/>',
                f'<text x="{LEFT + length + 5:.1f}" y="{y + BAR - 4}">{seconds[tool]:.2f}</text>',
            ]
            y += BAR
        y += GAP
    size = f'width="{WIDTH}" height="{y}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#1f2328">',
            f'<rect {size} fill="#ffffff"/>',
            *parts,
            "</svg>\n",
        ]
    )
