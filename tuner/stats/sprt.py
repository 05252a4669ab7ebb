"""The generalized sequential probability ratio test on pairs of games, in its exact form."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import mul
from typing import Any

from plytune.engines.support.errors import InputError, check_range, shorten, unknown_name
from plytune.tuner.stats.elo import NELO_PER_DEVIATION, SCORES, expected_score, filled, mean_score, moment, shares_of

MODELS = ("normalized", "logistic")
ERROR_RATE = 0.05  # of either kind, by default
MAX_ELO = 1000
MAX_NORMALIZED_ELO = 200  # not far beyond this, no distribution fits
# Looks follow the order of the schedule, so the number of workers changes nothing.
PAIRS_BETWEEN_LOOKS = 10  # a look costs as much as a quick game
LOOK_GROWTH = 1.25
MAX_TILT_STEPS = 100  # enough to bisect to the last bit, since a root can lie very near an end

Shares = Sequence[float]


@dataclass(frozen=True)
class Sprt:
    """A test of H0, that the strength is `elo0`, against H1, that it is `elo1`."""

    elo0: float
    elo1: float
    model: str = "normalized"  # the kind of Elo that the bounds are in
    alpha: float = ERROR_RATE  # the chance of accepting H1 when H0 holds
    beta: float = ERROR_RATE  # the chance of accepting H0 when H1 holds

    def __post_init__(self) -> None:
        for bound in (self.elo0, self.elo1):
            check_range("a bound of the sequential test", bound, -MAX_ELO, MAX_ELO)
        if self.elo0 >= self.elo1:
            raise InputError(f"the sequential test's low bound {self.elo0:g} must be below its high {self.elo1:g}")
        if self.model not in MODELS:
            raise unknown_name("model of the sequential test", self.model, MODELS)
        if self.model == "normalized" and max(-self.elo0, self.elo1) > MAX_NORMALIZED_ELO:
            raise InputError(
                f"bounds in normalized Elo must lie within ±{MAX_NORMALIZED_ELO}. "
                "For wider bounds in ordinary Elo, add --sprt-model logistic."
            )
        for name, rate in (("alpha", self.alpha), ("beta", self.beta)):
            if not (isinstance(rate, float) and 0 < rate < 0.5):
                raise InputError(f"{name} is {rate!r}, but an error rate must be above 0 and below 0.5")

    @classmethod
    def parse(
        cls, text: str | None, model: str | None = None, alpha: float | None = None, beta: float | None = None
    ) -> "Sprt | None":
        """The test that --sprt and its options ask for, if they ask for one."""
        options: dict[str, Any] = {"model": model and str(model).lower(), "alpha": alpha, "beta": beta}
        given = {name: value for name, value in options.items() if value is not None}
        if text is None:
            if given:
                raise InputError("--sprt-model, --alpha and --beta go with --sprt")
            return None
        try:
            low, high = map(float, text.split(","))
        except ValueError:
            raise InputError(f"--sprt is {shorten(text)!r}, but must be two Elo bounds, such as 0,10") from None
        return cls(low, high, **given)

    @property
    def limits(self) -> tuple[float, float]:
        """The log-likelihood ratios at which H0 and H1 are accepted."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pentanomial: Sequence[float]) -> float:
        """The log-likelihood ratio in the test's own model."""
        return self._llr(pentanomial, _fit_normalized if self.model == "normalized" else _fit_logistic)

    def llr_logistic(self, pentanomial: Sequence[float]) -> float:
        return self._llr(pentanomial, _fit_logistic)

    def llr_normalized(self, pentanomial: Sequence[float]) -> float | None:
        """The log-likelihood ratio with the bounds read as normalized Elo, or None if they are too wide for that."""
        if max(-self.elo0, self.elo1) > MAX_NORMALIZED_ELO:
            return None
        return self._llr(pentanomial, _fit_normalized)

    def decision(self, pentanomial: Sequence[float]) -> str:
        llr = self.llr(pentanomial)
        lower, upper = self.limits
        if llr >= upper:
            return "H1"
        return "H0" if llr <= lower else "inconclusive"

    def follow(self, pair_scores: Iterable[int], independent: Callable[[], Sequence[float]] | None = None) -> list[int]:
        """Count pairs, each given as half points from 0 to 4, until the test decides or they run out.

        Where pairs may share openings, `independent` gives the counts that they are worth so far, and those must
        decide too. It is slow, so it is asked only when the plain counts have decided, and then at growing intervals.
        """
        pentanomial, next_look = [0] * len(SCORES), 0.0
        for pairs, half_points in enumerate(pair_scores, start=1):
            pentanomial[half_points] += 1
            if pairs % PAIRS_BETWEEN_LOOKS == 0 and pairs >= next_look and self.decision(pentanomial) != "inconclusive":
                if independent is None or self.decision(independent()) != "inconclusive":
                    break
                next_look = pairs * LOOK_GROWTH
        return pentanomial

    def table(self, pentanomial: Sequence[float]) -> dict[str, object]:
        return {
            "elo0": self.elo0,
            "elo1": self.elo1,
            "sprt_model": self.model,
            "alpha": self.alpha,
            "beta": self.beta,
            "llr": self.llr(pentanomial),
            "llr_logistic": self.llr_logistic(pentanomial),
            "llr_normalized": self.llr_normalized(pentanomial),
            "sprt": self.decision(pentanomial),
        }

    def text(self, pentanomial: Sequence[float]) -> str:
        conclusion = {
            "H1": f"accept H1: {self.elo1:+g} {self.model} Elo fits the games better than {self.elo0:+g}",
            "H0": f"accept H0: {self.elo0:+g} {self.model} Elo fits the games better than {self.elo1:+g}",
            "inconclusive": f"inconclusive between {self.elo0:+g} and {self.elo1:+g} {self.model} Elo",
        }[self.decision(pentanomial)]
        lower, upper = self.limits
        return f"LLR {self.llr(pentanomial):.3f}, limits {lower:+.3f} and {upper:+.3f}, so {conclusion}"

    def _llr(self, pentanomial: Sequence[float], fit: Callable[[Shares, float], Shares]) -> float:
        counts = filled(pentanomial)
        observed = shares_of(counts)
        cells = zip(counts, fit(observed, self.elo1), fit(observed, self.elo0), strict=True)
        return sum(count * math.log(under_h1 / under_h0) for count, under_h1, under_h0 in cells)


def _tilt(observed: Shares, offsets: Sequence[float]) -> Shares:
    """The distribution that makes `observed` most likely, among those under which `offsets` average 0."""
    inset = 1 - 1e-15  # the ends themselves divide by zero
    low, high, tilt = -inset / max(offsets), -inset / min(offsets), 0.0
    for _ in range(MAX_TILT_STEPS):  # Newton's method, which bisects where it would pass an end
        terms = [offset / (1 + tilt * offset) for offset in offsets]
        weighted = list(map(mul, observed, terms))
        step = sum(weighted) / sum(map(mul, weighted, terms))
        if abs(step) * max(map(abs, terms)) < 1e-9:  # no share changes by more than that, and the error is its square
            tilt += step
            break
        low, high = (tilt, high) if step > 0 else (low, tilt)
        tilt = tilt + step if low < tilt + step < high else (low + high) / 2
    return [share / (1 + tilt * offset) for share, offset in zip(observed, offsets, strict=True)]


def _fit_logistic(observed: Shares, elo: float) -> Shares:
    return _tilt(observed, [score - expected_score(elo) for score in SCORES])


def _fit_normalized(observed: Shares, nelo: float) -> Shares:
    lead = nelo / NELO_PER_DEVIATION
    fit: Shares = [1 / len(SCORES)] * len(SCORES)
    for _ in range(100):
        mean, variance = mean_score(fit), moment(fit, 2)
        offsets = [x - 0.5 - lead * (variance + (x - mean) ** 2) / (2 * math.sqrt(variance)) for x in SCORES]
        if not min(offsets) < 0 < max(offsets):
            break
        previous, fit = fit, _tilt(observed, offsets)
        if max(abs(new - old) for new, old in zip(fit, previous, strict=True)) < 1e-9:
            break
    return fit
