"""The templates of the self-contained HTML pages, with their filters."""

import math
import re
from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from plytune.engines.support.wording import counted
from plytune.tuner.support.numbers import tidy_weight

TEMPLATES = Environment(
    loader=PackageLoader("plytune.analysis"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "with_code": lambda text: Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text)))),
    "percent": lambda share: "" if math.isnan(share) else f"{share:.1%}",
    "tidy": tidy_weight,
    "count": "{:,}".format,
    "counted": counted,
    "inline": lambda image: f"data:image/png;base64,{b64encode(image).decode()}",
}
