"""Tuning, which the `clhone` command does in processes of its own."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ._core import Error

COMMAND = Path(__file__).with_name("bin") / "clhone"
_PROGRESS_PREFIX = "progress: "


@dataclass(frozen=True)
class Progress:
    """How far the tune of one problem has come. Times are in seconds."""

    problem: str
    problem_number: int
    problem_count: int
    trials: int
    best_seconds: float | None
    elapsed_seconds: float
    seconds_left: float | None

    def __str__(self) -> str:
        parts = [f"{self.problem} ({self.problem_number} of {self.problem_count})", f"{self.trials} trials"]
        if self.best_seconds is not None:
            parts.append(f"best {self.best_seconds * 1e6:,.1f} us")
        if self.seconds_left is not None:
            parts.append(f"{self.seconds_left:.0f} s left")
        return " | ".join(parts)


@dataclass(frozen=True)
class Tuned:
    """The winner of one problem. There is no config where the budget did not reach the problem."""

    problem: str
    device: str
    config: dict[str, Any] | None
    seconds: float | None
    default_seconds: float | None
    trials: int


class StatusLine:
    """Shows progress on `sys.stderr`, each report over the one before."""

    def __init__(self) -> None:
        self._width = 0

    def __call__(self, progress: Progress) -> None:
        text = str(progress).ljust(self._width)
        self._width = len(text)
        print("\r" + text, end="", file=sys.stderr, flush=True)

    def end(self) -> None:
        if self._width:
            print(file=sys.stderr)


def _fields_of(kind: type, record: dict[str, Any]) -> dict[str, Any]:
    return {field.name: record[field.name] for field in fields(kind)}


def run(problems: Iterable[str], options: dict[str, object], report: Callable[[Progress], object]) -> list[Tuned]:
    """Options whose value is None are left out."""
    given = [f"--{name}={value}" for name, value in options.items() if value is not None]
    command = [str(COMMAND), "tune", "--json", "--json-progress", *given, "--", *problems]
    messages: list[str] = []
    with tempfile.TemporaryFile() as results:
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=results,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as tuner:
            assert tuner.stderr is not None
            try:
                for line in tuner.stderr:
                    if line.startswith(_PROGRESS_PREFIX):
                        report(Progress(**_fields_of(Progress, json.loads(line.removeprefix(_PROGRESS_PREFIX)))))
                    else:
                        messages.append(line)
            except BaseException:
                # The tuner stores its best so far, and ends its workers.
                tuner.terminate()
                tuner.communicate()
                raise
        if tuner.returncode != 0:
            text = "".join(line.removeprefix("clhone: ") for line in messages).strip()
            raise Error(text or f"the tuner ended with the status {tuner.returncode}")
        sys.stderr.writelines(messages)
        results.seek(0)
        return [Tuned(**_fields_of(Tuned, record)) for record in json.load(results)]
