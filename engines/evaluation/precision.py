"""How fine and how large a game's weights can be. On their way to a game they are counted in whole units."""

from decimal import Decimal
from typing import NamedTuple

from plytune.engines.evaluation.terms import MAX_WEIGHT
from plytune.engines.support.errors import InputError, check_range

MAX_ROUNDING_ERROR = 0.05  # relative to the number that is rounded


class Precision(NamedTuple):
    """The decimals that a weight keeps, and its largest size."""

    decimals: int
    limit: int
    units: str

    @property
    def scale(self) -> int:
        return int(10**self.decimals)

    def unscaled(self, count: int) -> float:
        """The weight of this many units, as an int if it is whole."""
        return significant(count / self.scale)

    def rounded(self, value: float) -> float:
        """The value that a game is played with."""
        return self.unscaled(round(value * self.scale))

    def keeps(self, value: float) -> bool:
        return self.rounded(value) == significant(value)

    def check(self, name: str, value: float) -> None:
        """Refuse a value that is too large, or so small that rounding would make it another."""
        check_range(name, value, -self.limit, self.limit)
        if abs(self.rounded(value) - value) > MAX_ROUNDING_ERROR * abs(value):
            raise self.too_fine(name, value)

    def too_fine(self, name: str, value: float) -> InputError:
        return InputError(
            f"{name} gives {value:g}, but weights count in {self.units}. "
            "Make it a thousand times as large, and divide it in your own code or scale the other weights alike."
        )


SEARCH_PRECISION = Precision(3, MAX_WEIGHT, "thousandths")
# Room for any 32-bit option, while a sum of three weights still fits into 64 bits.
PROGRAM_PRECISION = Precision(9, 3_000_000_000, "billionths")


def significant(value: float) -> float:
    """The value to 15 digits, since further ones are the noise of binary fractions. A whole one becomes an int."""
    value = float(f"{value:.15g}")
    return int(value) if value.is_integer() else value


def number_text(value: float) -> str:
    """A number with all its digits and no exponent, which not every program reads."""
    return f"{Decimal(str(value)):f}"
