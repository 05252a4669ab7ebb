"""Features for OpenSpiel's Breakthrough. OpenSpiel has the rules, and plytune the search."""

from typing import Any


def features(state: Any) -> dict[str, int]:
    """Each is player 0's amount less player 1's. The config gives each a weight."""
    rows = str(state).splitlines()[:-1]  # player 0 has the letter b, and starts at the top
    first = [row.count("b") for row in rows]
    second = [row.count("w") for row in reversed(rows)]
    lead = [own - other for own, other in zip(first, second, strict=True)]  # by the distance from home
    return {
        "pieces": sum(lead),
        "home_row": lead[0],
        "advance": sum(distance * pieces for distance, pieces in enumerate(lead)),
        "near_goal": lead[-2],
    }
