"""The race's bar chart, as SVG."""

from dataclasses import dataclass
from html import escape

WIDTH, LEFT, RIGHT, ROW = 760, 110, 250, 20


@dataclass(frozen=True)
class Lead:
    """Our seconds on a workload, and those of the fastest peer."""

    workload: str
    ours: float
    peer: str
    theirs: float

    @property
    def times(self) -> float:
        return self.theirs / self.ours


def draw(sets: dict[str, list[Lead]]) -> str:
    """`sets` has the rows under each heading."""
    scale = (WIDTH - LEFT - RIGHT) / max(1, *(lead.times for leads in sets.values() for lead in leads))
    parts = ['<text x="12" y="24" font-weight="bold">How many times as fast as the fastest peer (grey)</text>']
    y = 2 * ROW
    for heading, leads in sets.items():
        parts.append(f'<text x="12" y="{y + 14}" font-weight="bold">{escape(heading)}</text>')
        y += ROW + 4
        for lead in leads:
            length = lead.times * scale
            label = f'<tspan font-weight="bold">{lead.times:.1f}</tspan> ({lead.ours:.2f} s; {lead.peer} {lead.theirs:.2f} s)'
            parts += [
                f'<text x="{LEFT - 6}" y="{y + 11}" text-anchor="end">{escape(lead.workload)}</text>',
                f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="11" fill="#1a7f37"/>',
                f'<rect x="{LEFT}" y="{y + 11}" width="{scale:.1f}" height="4" fill="#8c959f"/>',
                f'<text x="{LEFT + length + 6:.1f}" y="{y + 11}">{label}</text>',
            ]
            y += ROW
        y += 10
    size = f'width="{WIDTH}" height="{y}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#1f2328">',
            f'<rect {size} fill="#ffffff"/>',
            *parts,
            "</svg>\n",
        ]
    )
