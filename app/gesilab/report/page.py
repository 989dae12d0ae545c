"""A report is one HTML file that stands alone, with its styles and pictures inside it."""

from base64 import b64encode
from collections.abc import Mapping

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gesilab.bundled import bundled
from gesilab.report import wording
from gesilab.report.hearing_loss import text as loss_text
from gesilab.report.mixed import text as model_text


def render(template: str, figure_files: Mapping[str, bytes], **values: object) -> bytes:
    """Fill in a template. It gets the SVG files as `pictures`: in base 64, by the figure's name."""
    jinja = Environment(
        loader=FileSystemLoader(bundled("templates")), autoescape=True, undefined=StrictUndefined
    )
    pictures = {
        name.removesuffix(".svg"): b64encode(data).decode()
        for name, data in figure_files.items()
        if name.endswith(".svg")
    }
    page = jinja.get_template(template)
    return page.render(
        pictures=pictures, wording=wording, model_text=model_text, loss_text=loss_text, **values
    ).encode()
