"""Figures draw Japanese names in an installed font."""

import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from gesilab.analysis.system_means import system_means
from gesilab.report.fonts import font_families
from gesilab.report.model_plots import save, systems_figure


def write_font(path, family, characters):
    """A font that draws each of these characters as a triangle."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((400, 800))
    pen.lineTo((800, 0))
    pen.closePath()
    builder, names = FontBuilder(1000), [".notdef", "triangle"]
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "triangle"))
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)


@pytest.fixture
def installed_fonts(tmp_path, monkeypatch):
    write_font(tmp_path / "kana.ttf", "Kana", "あアー語髪")
    write_font(tmp_path / "placeholders.ttf", "Boxes", "あアー語髪\u0378")
    (tmp_path / "damaged.ttf").write_text("not a font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, tmp_path.glob("*.ttf"))))
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    font_families.cache_clear()
    yield
    font_families.cache_clear()


def test_a_japanese_name_is_drawn_in_the_installed_font_that_has_it(installed_fonts, tmp_path, caplog):
    means = system_means({"髪": {1: [0.2], 2: [0.3]}, "語": {1: [0.4], 2: [0.6]}})
    with warnings.catch_warnings(action="error"):  # a missing character is a warning
        save(systems_figure({"gesi": means}), tmp_path / "systems.svg")
    assert font_families() == ["DejaVu Sans", "Kana"]
    assert 'id="Kana-' in (tmp_path / "systems.svg").read_text()
    assert not caplog.records
