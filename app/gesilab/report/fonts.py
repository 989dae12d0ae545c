"""The fonts of every figure. Matplotlib's own has no Japanese, so an installed font fills in."""

from dataclasses import replace
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_OWN_FAMILY = "DejaVu Sans"
_BOLD = 700
_JAPANESE = "あアー語髪"
# No character has this number, so a font that claims it draws only placeholder boxes.
_UNASSIGNED = 0x378
# Chinese fonts have these characters too, but draw some differently, so Japanese families come first.
_PREFERRED = ("IPAexGothic", "Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "Meiryo")


@cache
def font_families() -> list[str]:
    """The value for Matplotlib's `font.family`. Each character is drawn in the first family that has it."""
    families = {path: family for path in font_manager.findSystemFonts() if (family := _japanese_family(path))}
    if not families:
        return [_OWN_FAMILY]
    chosen = next((each for each in _PREFERRED if each in families.values()), min(families.values()))
    for path, family in families.items():
        if family == chosen:
            font_manager.fontManager.addfont(path)  # its stored list lacks fonts that were installed later
    faces = [face for face in font_manager.fontManager.ttflist if face.name == chosen]
    if not any(face.weight == _BOLD for face in faces):  # or else every bold title would log a warning
        font_manager.fontManager.ttflist.append(replace(faces[0], weight=_BOLD))
    return [_OWN_FAMILY, chosen]


def _japanese_family(path: str) -> str | None:
    """The font's family name, if it can draw Japanese."""
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):  # damaged, or in a format that Matplotlib cannot use
        return None
    has_them = all(font.get_char_index(ord(character)) for character in _JAPANESE)
    return font.family_name if has_them and font.scalable and not font.get_char_index(_UNASSIGNED) else None
