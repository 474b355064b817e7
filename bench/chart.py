"""The ratios as an SVG chart: bars from heap's line, on a logarithmic axis."""

import math
from html import escape

from bench.engine import TIMESCALE, WIDECOL
from bench.results import Result, format_number

COLORS = {WIDECOL: "#1f6fb2", TIMESCALE: "#d9922e"}
WIDTH, AXIS_LEFT, AXIS_RIGHT, TOP = 760, 330, 715, 46
ROW_HEIGHT, BAR_HEIGHT = 26, 10


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(text)}</text>'


def as_svg(results: list[Result]) -> str:
    rows = [(f"{result.workload}: {row.figure.label}",
             {engine: ratio for engine in COLORS if (ratio := row.ratio(engine))})
            for result in results for row in result.rows if row.ratio(WIDECOL)]
    powers = [math.log2(ratio) for _, ratios in rows for ratio in ratios.values()]
    lowest, highest = math.floor(min([-1, *powers])), math.ceil(max([1, *powers]))
    height = TOP + ROW_HEIGHT * len(rows) + 6

    def x_of(ratio: float) -> float:
        return AXIS_LEFT + (AXIS_RIGHT - AXIS_LEFT) * (math.log2(ratio) - lowest) / (
            highest - lowest)

    # The background keeps the text legible on a dark page.
    shapes = ['<rect width="100%" height="100%" fill="white"/>',
              _text(10, 18, "Times better than heap", 'font-weight="bold"')]
    for place, (engine, color) in enumerate(COLORS.items()):
        if any(engine in ratios for _, ratios in rows):
            shapes.append(_text(AXIS_LEFT + 80 * place, 18, f"■ {engine.name}", f'fill="{color}"'))
    for power in range(lowest, highest + 1):
        x, stroke = x_of(2.0**power), "#ddd" if power else "#333"
        shapes += [f'<path d="M{x:.0f} {TOP - 4}V{height}" stroke="{stroke}"/>',
                   _text(x, TOP - 8, f"{2**power}" if power >= 0 else f"1/{2**-power}",
                         'text-anchor="middle"')]
    for number, (label, ratios) in enumerate(rows):
        middle = TOP + ROW_HEIGHT * (number + 0.5)
        shapes.append(_text(10, middle + 4, label))
        for place, (engine, ratio) in enumerate(ratios.items()):
            left, right = sorted((x_of(1), x_of(ratio)))
            y = middle + BAR_HEIGHT * (place - len(ratios) / 2)
            shapes += [f'<rect x="{left:.1f}" y="{y:.0f}" width="{right - left:.1f}" '
                       f'height="{BAR_HEIGHT - 1}" fill="{COLORS[engine]}"/>',
                       _text(right + 4, y + 8, format_number(ratio), 'font-size="10"')]
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
                      'font-family="sans-serif" font-size="12">', *shapes, "</svg>\n"])
