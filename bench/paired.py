"""Runs that take turns, until the medians of their ratios are known well enough."""
import math
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

Figures = Mapping[str, float]

# With fewer rounds, not even the extremes bound a median with 95% confidence.
FEWEST_ROUNDS = 6
# A few rounds may agree by chance, so only the time limit ends fewer than these.
TRUSTED_ROUNDS = 20
RESOLUTION = 0.01


@dataclass
class Median:
    """With its 95% confidence interval."""

    middle: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        return f"{self.middle:{form}} ({self.low:{form}} to {self.high:{form}})"


def median(values: Iterable[float]) -> Median:
    """The interval is the sign test's, which assumes no particular distribution."""
    ordered = sorted(values)
    count = len(ordered)
    outside, ways = 0, 1 + count
    while 40 * ways <= 2**count:
        outside += 1
        ways += math.comb(count, outside + 1)
    return Median(statistics.median(ordered), ordered[outside], ordered[-1 - outside])


class Rounds:
    """The figures of each kind of run, round by round. The first kind is the base."""

    def __init__(self, kinds: Iterable[str]) -> None:
        self.figures: dict[str, list[Figures]] = {kind: [] for kind in kinds}
        self.base, *self.others = self.figures

    def __len__(self) -> int:
        return len(self.figures[self.base])

    def of(self, kind: str, figure: str) -> list[float]:
        return [each[figure] for each in self.figures[kind]]

    def usual(self, figure: str) -> float:
        return statistics.median(self.of(self.base, figure))

    def added(self, kind: str, figure: str) -> list[float]:
        pairs = zip(self.of(kind, figure), self.of(self.base, figure))
        return [own - base for own, base in pairs]

    def slowdown(self, kind: str, figure: str) -> Median:
        pairs = zip(self.added(kind, figure), self.of(self.base, figure))
        return median(added / base for added, base in pairs)

    def is_resolved(self, kind: str, figure: str) -> bool:
        """To a point, or to a tenth of the slowdown if that is more."""
        found = self.slowdown(kind, figure)
        return found.high - found.low <= max(RESOLUTION, found.middle / 10)

    def verdict(self, kind: str, figure: str) -> str:
        doubt = "" if self.is_resolved(kind, figure) else ", UNRESOLVED"
        return f"{self.slowdown(kind, figure):+.1%} in {len(self)} rounds{doubt}"


def take_turns(
    runs: Mapping[str, Callable[[], Figures]],
    seconds: float,
    resolve: Iterable[str] = (),
) -> Rounds:
    """Until the time is up, or the slowdowns in the figures `resolve` are resolved.

    Every second round reverses the one before, which cancels a steady drift, and
    each such pair starts with another kind, so that none has a better place.
    """
    rounds, kinds = Rounds(runs), list(runs)
    wanted = [(kind, figure) for figure in resolve for kind in rounds.others]
    end = time.monotonic() + seconds
    while len(rounds) < FEWEST_ROUNDS or time.monotonic() < end:
        for kind in kinds + kinds[::-1]:
            rounds.figures[kind].append(runs[kind]())
        kinds.append(kinds.pop(0))
        if wanted and len(rounds) >= TRUSTED_ROUNDS:
            if all(rounds.is_resolved(*each) for each in wanted):
                break
    return rounds
