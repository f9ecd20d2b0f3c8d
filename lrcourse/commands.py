"""init and report. Each imports its own work, so that --help is instant."""

import shlex
from pathlib import Path

import click

from lrcourse.briefing import Briefing


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init(folder: Path) -> None:
    """Copy the whole course into DIR, to teach from and change."""
    from lrcourse.init import copy_course

    taken = copy_course(folder)
    notes = [
        "Keep it private: it holds the solutions.",
        f"Next: cd {shlex.quote(str(folder))} && lrcourse demo, then read docs/staff-guide.md.",
    ]
    kept = [(name, "It was there already, and is unchanged.") for name in taken]
    Briefing(f"The course is in {folder.resolve()}", notes, kept).deliver()


@click.command()
@click.argument("assignment", metavar="PS")
def report(assignment: str) -> None:
    """Write one page on how the class did, and who needs attention."""
    from lrcourse.course import Course
    from lrcourse.report import write_report

    Briefing(f"Wrote {write_report(Course.here(), assignment)}").deliver()
