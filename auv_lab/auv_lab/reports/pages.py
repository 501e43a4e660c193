"""What the offline HTML pages share: figures as embedded pictures, and an escaped template."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

PAGE_WIDTH = 11.0  # inches; at `_DPI`, a figure this wide fills the page's column
_DPI = 110
_PNG_COMPRESSION = 3  # Of 9. Higher levels take longer for slightly smaller files.

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("auv_lab.reports"), autoescape=True, undefined=jinja2.StrictUndefined
)

Table = Sequence[Sequence[str]]  # Its first row holds the headings.


def png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=_DPI, pil_kwargs={"compress_level": _PNG_COMPRESSION})
    return stream.getvalue()


def write_page(
    path: Path,
    *,
    title: str,
    note: str,
    facts: Mapping[str, object],
    pictures: Mapping[str, bytes],
    tables: Mapping[str, Table],
) -> None:
    """The page shows these in this order. Facts, PNG pictures and tables are given by their headings."""
    embedded = {heading: base64.b64encode(data).decode() for heading, data in pictures.items()}
    template = _TEMPLATES.get_template("page.html.jinja")
    html = template.render(title=title, note=note, facts=facts, pictures=embedded, tables=tables)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(html, encoding="utf-8")
