"""WCAG 2 AA, computed from the design tokens."""

import re
from itertools import product
from pathlib import Path

import pytest

STYLES = Path(__file__).parents[2] / "static" / "css"
TONES = ("accent", "good", "bad", "warn")
GROUNDS = ("ground", "surface", "hover", "accent-soft")
TEXT = [
    *product(("text", "muted", *TONES), GROUNDS),
    *((tone, f"{tone}-soft") for tone in TONES),
    ("on-accent", "accent"),
]
CONTROLS = [("edge", "ground"), ("edge", "surface")]


def luminance(colour):
    digits = colour if len(colour) == 6 else "".join(digit * 2 for digit in colour)
    shares = (byte / 255 for byte in bytes.fromhex(digits))
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_the_formula_gives_the_known_values():
    assert contrast("000", "fff") == pytest.approx(21)
    assert contrast("777", "fff") < 4.5 < contrast("767676", "fff")


@pytest.mark.parametrize("theme", [0, 1], ids=["light", "dark"])
@pytest.mark.parametrize(("pairs", "least"), [(TEXT, 4.5), (CONTROLS, 3)], ids=["text", "controls"])
def test_each_colour_stands_out_from_its_grounds(theme, pairs, least):
    found = re.findall(
        r"--([\w-]+): light-dark\(#(\w+), #(\w+)", (STYLES / "tokens.css").read_text()
    )
    tokens = {name: colours[theme] for name, *colours in found}
    assert [pair for pair in pairs if contrast(*(tokens[name] for name in pair)) < least] == []
