"""Self-contained HTML pages, in which every value is escaped and no control character is left."""

from structsum.core.printable import printable


def render(template: str, **values: object) -> bytes:
    """Fill in one of `templates/`. Each forbids fetches, and all but the review page scripts."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("structsum.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"thousands": "{:,}".format, "moment": moment}
    page = environment.get_template(template).render(values)
    # On the whole page, so that no template can forget it. Tabs and line ends stay white space.
    return "".join(printable(line) + "\n" for line in page.expandtabs(1).splitlines()).encode()


def moment(timestamp: str) -> str:
    """A report's `finished_at`, as people write it."""
    return timestamp.replace("T", " ").replace("Z", " UTC")
