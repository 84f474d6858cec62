"""Prints the release check: for people, or as a JUnit test report."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from misheard.cli.terminal.findings import show_caveats
from misheard.cli.terminal.output import COLOURS, Cells, print_line, print_table, print_verbatim, text
from misheard.queries import wording
from misheard.queries.gate import ReleaseCheck
from misheard.queries.marts import Row
from misheard_ingest.notes import counted

BLOCKING_ROWS = 8
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def show_check(check: ReleaseCheck, caveats: list[str]) -> None:
    metric = check.metric
    print_line(check.headline, "bold")
    for line in check.advice:
        print_line(line)
    print_line()
    hidden = [row for row in check.shown[BLOCKING_ROWS : len(check.blocking)] if not row["is_watched"]]
    rows: list[Cells] = [
        [
            text(row["verdict"], COLOURS["worse"] if row["verdict"] == "fail" else ""),
            wording.change(row["harm"], metric),
            wording.interval(row, metric, "harm"),
            wording.change(row["harm_bound"], metric),
            f"{row['n_speakers']:,}",
            _label(row, check),
        ]
        for row in check.shown
        if row not in hidden or row is check.groups[0]
    ]
    print_table(["", "harm", "95% interval", "at most", f"{check.unit}s", "subgroup"], rows, left={0, 5})
    counts = ", ".join(f"{n:,} {kind}" for kind, n in Counter(row["verdict"] for row in check.groups).items())
    print_line(
        f"\nOf {counted(len(check.groups), 'check')}: {counts}. A pass goes by 'at most', a one-sided bound."
    )
    show_caveats(caveats)


def show_junit(check: ReleaseCheck, caveats: list[str]) -> None:
    """A test for each group. One that blocks the release fails, and one that need not pass is skipped."""
    metric = check.metric
    name = f"{check.old} to {check.new}, {wording.name(metric)}"
    n_skipped = sum(row["verdict"] in ("too small", "unproven") for row in check.groups)
    totals = {"tests": len(check.groups), "failures": len(check.blocking), "errors": 0, "skipped": n_skipped}
    counts = {key: str(n) for key, n in totals.items()}
    root = Element("testsuites", counts, name="misheard check")
    suite = SubElement(root, "testsuite", counts, name=name)
    for row in check.groups:
        case = SubElement(suite, "testcase", classname=name, name=row["subgroup"])
        message = (
            f"{row['verdict']}: harm is {wording.points(row['harm'], metric)} and at most "
            f"{wording.change(row['harm_bound'], metric)}, against a tolerance of "
            f"{wording.change(row['group_tolerance'], metric, 2)} ({counted(row['n_speakers'], check.unit)})"
        )
        if row["verdict"] in ("fail", "inconclusive"):
            SubElement(case, "failure", type=row["verdict"], message=message).text = message
        elif row["verdict"] != "pass":
            SubElement(case, "skipped", message=message)
    SubElement(suite, "system-out").text = "\n".join([check.headline, *check.advice, *caveats])
    indent(root)
    print_verbatim(
        _NOT_IN_XML.sub("?", tostring(root, "unicode")).encode("ascii", "xmlcharrefreplace").decode()
    )


def _label(row: Row, check: ReleaseCheck) -> str:
    if not row["is_watched"]:
        return str(row["subgroup"])
    own = row["group_tolerance"] != check.tolerance
    tolerance = (
        f", tolerance {wording.change(row['group_tolerance'], check.metric).lstrip('+')}" if own else ""
    )
    return f"{row['subgroup']} (watched{tolerance})"
