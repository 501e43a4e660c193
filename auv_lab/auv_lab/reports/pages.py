"""What the offline HTML pages share: figures as embedded pictures, and escaped templates."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("auv_lab.reports"), autoescape=True, undefined=jinja2.StrictUndefined
)


def png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=110, pil_kwargs={"compress_level": 3})
    return stream.getvalue()


def write_page(path: Path, template: str, pictures: dict[str, bytes], **values: Any) -> None:
    embedded = {title: base64.b64encode(data).decode() for title, data in pictures.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_TEMPLATES.get_template(template).render(pictures=embedded, **values), encoding="utf-8")
