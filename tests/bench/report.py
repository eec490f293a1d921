"""A measurement, its target, and the table that shows them."""

from collections.abc import Iterable
from dataclasses import dataclass

# What "costs the same" allows for the noise of a disk and a scheduler.
SAME = 1.25
WIDTHS = (58, 10, 36, 10, 7, 17, 6)
UNITS = {
    "s": [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")],
    "B": [(1e9, "GB"), (1e6, "MB"), (1e3, "KB"), (1.0, "B")],
    "/s": [(1e6, "M/s"), (1e3, "k/s"), (1.0, "/s")],
}


def show(value: float, unit: str) -> str:
    scale, name = next((step for step in UNITS[unit] if value >= step[0]), UNITS[unit][-1])
    return f"{value / scale:.3g} {name}" if value / scale < 999 else f"{value / scale:.0f} {name}"


@dataclass
class Result:
    """With a baseline, `at_most` bounds the ratio to it; without one, the value itself."""

    work: str
    value: float
    baseline: tuple[str, float] | None = None
    at_most: float | None = None
    at_least: float | None = None
    unit: str = "s"

    def figure(self) -> float:
        return self.value / self.baseline[1] if self.baseline else self.value

    def verdict(self) -> str:
        if self.at_most is not None:
            return "met" if self.figure() <= self.at_most else "MISSED"
        if self.at_least is not None:
            return "met" if self.figure() >= self.at_least else "MISSED"
        return ""

    def target(self) -> str:
        for words, bound in (("at most", self.at_most), ("at least", self.at_least)):
            if bound is not None:
                return (
                    f"{words} {bound:g}×" if self.baseline else f"{words} {show(bound, self.unit)}"
                )
        return ""

    def cells(self) -> list[str]:
        beside = ["", "", ""]
        if self.baseline:
            beside = [self.baseline[0], show(self.baseline[1], self.unit), f"{self.figure():.3g}×"]
        return [self.work, show(self.value, self.unit), *beside, self.target(), self.verdict()]


def print_row(cells: list[str]) -> None:
    padded = (cell.ljust(width) for cell, width in zip(cells, WIDTHS, strict=True))
    print(f"| {' | '.join(padded)} |", flush=True)


def print_table(results: Iterable[Result]) -> None:
    """Prints Markdown, a row as soon as it is measured."""
    print_row(["Work", "Datanotes", "Baseline", "Its figure", "Ratio", "Target", ""])
    print_row(["-" * width for width in WIDTHS])
    verdicts = []
    for result in results:
        print_row(result.cells())
        verdicts.append(result.verdict())
    print(f"\n{verdicts.count('met')} targets met, {verdicts.count('MISSED')} missed")
