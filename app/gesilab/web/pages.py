"""Rendering templates, in the language of a gettext catalogue in locale/."""

import io
import math
from datetime import UTC, datetime
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gesilab.bundled import bundled
from gesilab.design.editing.merging import fingerprints
from gesilab.web.context import root, set_cookie
from gesilab.web.once import RECEIPT_COOKIE

LOCALE = Path(__file__).parent / "locale"
LANGUAGES = ("en", *sorted(path.stem for path in LOCALE.glob("*.po")))


def page(
    request: Request, template: str, status: int = 200, language: str = "en", **values: object
) -> HTMLResponse:
    """A language without a catalogue gets English pages."""
    language = language if language in LANGUAGES else "en"
    found = environment(language).get_template(template)
    html = found.render(values, request=request, root=root(request), language=language)
    response = HTMLResponse(html, status)
    if hasattr(request.state, "receipt"):  # which is shown once
        set_cookie(request, response, RECEIPT_COOKIE, "", "/", seconds=0)
    return response


@cache
def environment(language: str) -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(bundled("templates")),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters["log2"] = math.log2
    jinja.filters["utc"] = lambda seconds: datetime.fromtimestamp(seconds, UTC)
    jinja.filters["fingerprints"] = fingerprints
    jinja.install_gettext_translations(_translations(language), newstyle=True)  # type: ignore[attr-defined]
    return jinja


def _translations(language: str) -> NullTranslations:
    if language == "en" or language not in LANGUAGES:
        return NullTranslations()
    compiled = io.BytesIO()
    with (LOCALE / f"{language}.po").open("rb") as catalogue:
        write_mo(compiled, read_po(catalogue))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))
