"""Self-contained HTML pages, in which every value is escaped."""

from structsum.core.printable import printable


def render(template: str, **values: object) -> str:
    """Fill in one of `templates/`. Each extends base.html, which forbids scripts and fetches."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("structsum.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"thousands": _thousands, "points": _points, "printable": printable}
    return environment.get_template(template).render(values)


def _thousands(number: int) -> str:
    return f"{number:,}"


def _points(share: float | None, signed: bool = False) -> str:
    """A score from 0 to 1 as papers print it."""
    if share is None:
        return "–"
    return f"{100 * share:{'+' if signed else ''}.2f}".replace("-", "−")
