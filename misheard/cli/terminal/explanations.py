"""Prints a subgroup's Shapley values and its commonest confusions."""

from misheard.cli.terminal.output import COLOURS, Cells, print_line, print_table, text
from misheard.queries import wording
from misheard.queries.causes import Causes
from misheard.queries.explanations import Explanation
from misheard.queries.marts import Row

BAR_WIDTH = 20


def show_explanation(explanation: Explanation, causes: Causes) -> None:
    metric, row = explanation.metric, explanation.subgroup
    subject = f"{explanation.old} to {explanation.model}" if explanation.old else explanation.model
    print_line(f"{subject}: {row['subgroup']}", "bold")
    if explanation.old:
        before, after = (wording.value(row[column], metric) for column in ("value_from", "value_to"))
        level = f"goes from {before} to {after}"
    else:
        gap = wording.points(explanation.total, metric, 2)
        level = f"is {wording.value(row['metric_value'], metric)}: {gap} against all utterances"
    print_line(f"On these {row['n_utterances']:,} utterances, {wording.name(metric)} {level}.", indent=2)
    for line in (*causes.lines, *explanation.context):
        print_line(line, indent=2)
    parts = [(item["item"], item["shapley"]) for item in explanation.items]
    if explanation.old:
        parts.insert(0, ("(the overall change)", explanation.baseline))
    parts.append(
        ("(total change)" if explanation.old else "(total, against all utterances)", explanation.total)
    )
    largest = max(abs(size or 0) for _, size in parts) or 1
    rows: list[Cells] = []
    for name, size in parts:
        direction = wording.direction(size, metric)
        bar = "#" * round(BAR_WIDTH * abs(size or 0) / largest)
        rows.append(
            [name, wording.change(size, metric, 2), text(f"{direction:6} {bar}", COLOURS.get(direction, ""))]
        )
    if len(explanation.items) != 1 or explanation.old:  # one item has it all
        print_table(["item", "points" if metric.is_rate else "share", ""], rows, left={0, 2})
    print_line()


def show_confusions(confusions: list[Row], model: str, *, of_labels: bool) -> None:
    print_line(f"The commonest confusions of {model} here", "bold")
    rows = [
        [
            row["reference_word"],
            row["hypothesis_word"],
            f"{row['n_in_subgroup']:,}",
            *(
                wording.ABSENT if rate is None else f"{rate:.1%}"
                for rate in (row["rate_in_subgroup"], row["rate_in_rest"])
            ),
        ]
        for row in confusions
    ]
    sides = ["true label", "predicted"] if of_labels else ["said", "heard"]
    print_table([*sides, "times", "rate here", "rate elsewhere"], rows, left={0, 1})
