"""A model's calibration on annotated documents: its errors, and a reliability plot.

python tests/benchmarks/reliability.py en-cyber CASIE_TEST docs/images/reliability.svg
"""

import sys
from pathlib import Path

import numpy as np

import evgraph
from evgraph.model.evaluation import predictions
from evgraph.scoring.calibration import Reliability, calibration

SIDE, MARGIN = 260, 60


def chance_errors(reliability):
    """The errors of a perfectly calibrated model with the same probabilities, in 1,000 draws."""
    rng = np.random.default_rng(0)
    stated = np.array([probability for probability, _ in reliability.pairs])
    draws = rng.random((1000, len(stated))) < stated
    return [Reliability(list(zip(stated, own, strict=True))).error for own in draws]


def panel(name, reliability, left):
    def at(x, y):
        return f"{left + SIDE * x:.1f}", f"{40 + SIDE * (1 - y):.1f}"

    def line(start, end, style):
        return f'<path d="M{",".join(at(*start))} L{",".join(at(*end))}" {style}/>'

    def text(x, y, words, style):
        return '<text transform="translate({},{}){}>{}</text>'.format(*at(x, y), style, words)

    centred = '" text-anchor="middle"'
    title = f"{name}: {len(reliability.pairs):,} predicted, error {reliability.error:.3f}"
    yield text(0.5, 1.06, title, f'{centred} font-weight="bold"')
    yield text(0.5, -0.15, "stated probability", centred)
    yield text(-0.15, 0.5, "share that is right", f" rotate(-90){centred}")
    for tick in (0, 0.25, 0.5, 0.75, 1):
        yield line((tick, 0), (tick, 1), 'stroke="#e4e4e4"')
        yield line((0, tick), (1, tick), 'stroke="#e4e4e4"')
        yield text(tick, -0.07, tick, centred) + text(
            -0.02, tick - 0.015, tick, '" text-anchor="end"'
        )
    yield line((0, 0), (1, 1), 'stroke="#888" stroke-dasharray="4"')
    for stated, right, size in reliability.bins:
        spread = 1.96 * (right * (1 - right) / size) ** 0.5
        yield line(
            (stated, max(right - spread, 0)), (stated, min(right + spread, 1)), 'stroke="#0072b2"'
        )
        yield '<circle cx="{}" cy="{}" r="3.5" fill="#0072b2"/>'.format(*at(stated, right))


def main(model, data, picture):
    gold = list(evgraph.read(data))
    found = predictions(evgraph.load(model), gold, typed=True, given_mentions=False)
    parts = []
    for place, (name, own) in enumerate(calibration(gold, found)._asdict().items()):
        low, middle, high = np.percentile(chance_errors(own), [5, 50, 95])
        chance = f"by chance {middle:.3f} ({low:.3f} to {high:.3f})"
        print(f"{name}: {len(own.pairs)} predicted, error {own.error:.3f}; {chance}")
        parts += panel(name.capitalize(), own, MARGIN + place * (SIDE + MARGIN + 20))
    Path(picture).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * (SIDE + MARGIN + 20)}" height="355" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
