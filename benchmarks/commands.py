"""Time the commands whose cost does not depend on the class, in a new course.

python benchmarks/commands.py
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def seconds(folder: Path, *arguments: str, repeats: int = 1) -> float:
    """The best wall-clock time of `python ARGUMENTS`, from a cold start."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        command = [sys.executable, *arguments]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    print("| Command | Seconds |\n|---|---|")
    with TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        root.mkdir()

        def row(command: str, note: str = "", repeats: int = 1) -> None:
            taken = seconds(root, "-m", "lrcourse", *command.split(), repeats=repeats)
            print(f"| `lrcourse {command}`{note} | {taken:.2f} |", flush=True)

        for code in ("import lrlib", "from lrlib import LogisticRegression"):
            print(f"| `{code}` | {seconds(root, '-c', code, repeats=5):.2f} |")
        row("--help", repeats=5)
        row("init .")
        row("release ps3")
        row("release")
        row("gradescope ps3")
        row("book")
        row("book", ", unchanged")
        with (root / "book" / "preface.md").open("a") as preface:
            preface.write("\nOne more sentence.\n")
        row("book", ", after editing prose")
        row("book --pdf", ", after that")
        row("demo", ", with the chapters already run")


if __name__ == "__main__":
    main()
