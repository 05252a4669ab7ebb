"""Fonts for users' names in plots. Matplotlib's own has no Chinese, for one, and would draw boxes with a warning."""

from contextlib import suppress
from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text


def legible(name: str, stand_in: str) -> str:
    """The name if the installed fonts can draw it, and else the stand-in."""
    return name if all(map(_family_with, _unusual_letters(name))) else stand_in


def add_fallback_fonts(figure: Figure) -> None:
    """Give each text the installed fonts that have the letters which the default font lacks."""
    for text in figure.findobj(Text):
        families = set(filter(None, map(_family_with, _unusual_letters(text.get_text()))))
        if families:
            text.set_fontfamily([*text.get_fontfamily(), *sorted(families)])


def _unusual_letters(text: str) -> set[str]:
    if text.isascii() and text.isprintable():  # as nearly all are, and finding the font takes time
        return set()
    default = get_font(findfont(FontProperties()))
    return {letter for letter in text if letter != "\n" and not default.get_char_index(ord(letter))}


@cache
def _family_with(letter: str) -> str | None:
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        # Last Resort has a box for every letter, and the fonts for maths have odd shapes in some letters' places.
        if (font.style, font.weight) == ("normal", 400) and not font.name.startswith(("Last Resort", ".", "cm")):
            with suppress(OSError, RuntimeError):  # the font has been removed, or is a bitmap
                if get_font(font.fname).get_char_index(ord(letter)):
                    return font.name
    return None
