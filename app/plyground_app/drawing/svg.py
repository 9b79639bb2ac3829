"""Helpers that write SVG."""

from xml.sax.saxutils import escape, quoteattr

INK, FAINT, GRID = "#1f2933", "#7b8794", "#d9dee4"
# These colours can be told apart with any kind of colour blindness.
BLUE, ORANGE, GREEN, PINK, GOLD = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b98000"


def element(tag: str, content: str = "", **attributes: object) -> str:
    """Write an element. `_` in an attribute's name becomes `-`, and a None value is left out."""
    written = "".join(
        f" {name.replace('_', '-')}={quoteattr(_written(value))}"
        for name, value in attributes.items()
        if value is not None
    )
    return f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>"


def text(
    words: str, x: float, y: float, size: float, anchor: str = "middle", **more: object
) -> str:
    """Write a line of text that is centred vertically on `y`."""
    attributes = {"x": x, "y": y + 0.35 * size, "font_size": size, "text_anchor": anchor}
    return element("text", escape(words), **attributes, **more) if words else ""


def picture(width: float, height: float, title: str, parts: list[str]) -> str:
    background = element("rect", width=width, height=height, fill="white")
    content = "\n".join(["", element("title", escape(title)), background, *filter(None, parts), ""])
    return root(width, height, content)


def root(width: float, height: float, content: str, **more: object) -> str:
    """Write the outermost element, with the font and the ink that its content inherits."""
    return element(
        "svg",
        content,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        font_family="Helvetica, Arial, 'DejaVu Sans', sans-serif",
        fill=INK,
        role="img",
        **more,
    )


def _written(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else str(value)
