"""Words that must agree with a number."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """The count with its noun, as in "1 game" or "1,200 games". Both forms may hold a verb: "game was"."""
    plural = plural or f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
