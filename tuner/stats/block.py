"""A match's result as a block to paste into a commit. Its lines are OpenBench's, with one more for normalized Elo."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from plytune.engines.support.wording import counted
from plytune.tuner.stats.elo import Estimate
from plytune.tuner.stats.score import NOTABLE_DESIGN_EFFECT, Score
from plytune.tuner.stats.sprt import Sprt

RESULTS = {"wins": "W", "losses": "L", "draws": "D"}
LOPSIDED = 0.9  # an interval whose shorter side is less than this share of the longer is spelled out


@dataclass(frozen=True)
class Block:
    score: Score
    test: Sprt | None = None
    sides: Sequence[Mapping[str, Any]] = ()  # the player's wins, draws and losses as each side, if they are known
    conditions: str = ""  # such as "8.0+0.08s Threads=1 Hash=16MB"

    @property
    def results(self) -> dict[str, int | None]:
        return {key: sum(side[key] for side in self.sides) if self.sides else None for key in RESULTS}

    def table(self) -> dict[str, Any]:
        return self.results | {"block": self.text()}

    def text(self) -> str:
        found = self.score.estimate
        lines = {
            "Elo": _elo_text(found),
            "nElo": f"{found.nelo:z.2f} +- {found.nelo_95:.2f} (95%)",
            "SPRT" if self.test else "Conf": self.conditions,
            "LLR": _llr_text(self.test, self.score.effective_counts) if self.test else "",
            "Games": self._games_text(),
            "Penta": self._pairs_text(),
        }
        return "\n".join(f"{label:5} | {line}" for label, line in lines.items() if line)

    def _games_text(self) -> str:
        known = [f"{RESULTS[key]}: {count}" for key, count in self.results.items() if count is not None]
        return " ".join([f"N: {2 * self.score.pairs}", *known])

    def _pairs_text(self) -> str:
        """The counts, and what they are worth if the other lines do not follow from them alone."""
        counts = str(list(self.score.pentanomial))
        if self.score.design_effect < NOTABLE_DESIGN_EFFECT:
            return counts
        return f"{counts} worth {counted(self.score.independent_pairs, 'independent pair')}"


def _elo_text(found: Estimate) -> str:
    """The error is the longer side of the interval, as in OpenBench. Where that would mislead, both ends follow."""
    shorter, longer = sorted([found.elo - found.elo_low, found.elo_high - found.elo])
    text = f"{found.elo:z.2f} +- {longer:.2f} (95%)"
    hides_a_lead = shorter < abs(found.elo) <= longer
    if shorter < LOPSIDED * longer or hides_a_lead:
        return f"{text} [{found.elo_low:z.2f}, {found.elo_high:z.2f}]"
    return text


def _llr_text(test: Sprt, pentanomial: Sequence[float]) -> str:
    lower, upper = test.limits
    text = f"{test.llr(pentanomial):z.2f} ({lower:.2f}, {upper:.2f}) [{test.elo0:z.2f}, {test.elo1:z.2f}]"
    return text if test.model == "normalized" else f"{text} {test.model}"


@dataclass(frozen=True)
class PairStatistics:
    """The result of `plytune elo` for two players."""

    block: Block
    names: Sequence[str] = ()  # of the player and the opponent, if they are known
    cautions: Sequence[str] = ()

    @classmethod
    def of_counts(cls, pentanomial: Sequence[int], test: Sprt | None) -> "PairStatistics":
        return cls(Block(Score(list(pentanomial), outcomes={}, repeated_pairs=0), test))

    def table(self) -> dict[str, Any]:
        score, test = self.block.score, self.block.test
        table: dict[str, Any] = {f"n{cell}": count for cell, count in enumerate(score.pentanomial)}
        table |= asdict(score.estimate) | {"cautions": list(self.cautions)}
        table |= test.table(score.effective_counts) if test else {}
        counts = {"pairs": score.pairs, "pentanomial": score.pentanomial, "names": list(self.names)}
        return table | counts | self.block.table()

    def text(self) -> str:
        score, test = self.block.score, self.block.test
        who = f"{' against '.join(self.names)}: " if self.names else ""
        lines = [
            f"{who}{score.estimate} from {counted(score.pairs, 'pair')}",
            f"likelihood of superiority {score.estimate.los:.1%}",
            *([test.text(score.effective_counts)] if test else []),
            *self.cautions,
        ]
        return "\n  ".join(lines) + f"\n\n{self.block.text()}"
