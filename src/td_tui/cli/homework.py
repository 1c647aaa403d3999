"""`td-tui worksheet` and `td-tui grade`."""

import os
from pathlib import Path
from typing import Any

from td_tui.cli import options
from td_tui.cli.framework import Count
from td_tui.cli.options import FILE, option
from td_tui.cli.output import echo, echo_json
from td_tui.explain.documents import latex, markdown
from td_tui.explain.reading import how_read
from td_tui.explain.text import say, voice
from td_tui.files.disk import make_folder, read_any_text, refuse_overwrite, write_text
from td_tui.files.rewrite import rewritten
from td_tui.files.scenario import Scenario
from td_tui.homework.answers.reading import read_answers
from td_tui.homework.exercise import exercise
from td_tui.homework.grading import grade_updates, grade_values
from td_tui.homework.verdict import verdict_lines
from td_tui.homework.worksheet import worksheet as parts_of
from td_tui.learning.learner import Learner
from td_tui.problems import bad, located, not_one_of
from td_tui.session.length import span_of


@options.command("worksheet")
@options.scenario_options()
@option("--episodes", type=Count(1, 10), default=2, help_key="sheet_episodes")
@option("--out", metavar="NAME")
@option("--keep-initial", is_flag=True)
@options.sign_option()
@options.force_option()
@options.json_option()
def worksheet(
    episodes: int,
    out: str | None,
    keep_initial: bool,
    sutton_sign: bool,
    force: bool,
    as_json: bool,
    **given: Any,
) -> None:
    keep_initial |= any("initial" in setting.partition("=")[0] for setting in given["settings"])
    scenario = exercise(options.scenario_from(**given), episodes, not keep_initial)
    stem = f"worksheet-{scenario.seed}"
    if out and (out.endswith(("/", os.sep)) or os.path.isdir(out)):  # noqa: PTH112 (it never raises)
        make_folder(Path(out))
        out = str(Path(out) / stem)
    stem = out or stem
    texts = {f"{stem}.toml": rewritten("", {}, scenario.document)}
    with voice(ascii=False):  # the files are UTF-8, whatever the terminal is
        for name, with_answers in ((stem, False), (f"{stem}-key", True)):
            parts = list(parts_of(scenario, sutton_sign, with_answers))
            texts |= {f"{name}.md": markdown(parts), f"{name}.tex": latex(parts)}
    for name in () if force else texts:
        refuse_overwrite(Path(name))
    for name, text in texts.items():
        write_text(Path(name), text, force)
    if as_json:
        echo_json({"files": list(texts)})
    else:
        echo(say("cli.wrote", file=name) for name in texts)


@options.command("grade")
@options.scenario_options("[SCENARIO]")
@options.span_options()
@options.replay_options()
@option("--values", type=FILE, metavar="FILE", help_key="your_values")
@option("--updates", type=FILE, metavar="FILE", help_key="your_updates")
@option("--learner", "name", metavar="NAME", help_key="whose")
@options.sign_option()
@options.json_option()
def grade(
    episodes: int | None,
    steps: int | None,
    values: Path | None,
    updates: Path | None,
    name: str | None,
    sutton_sign: bool,
    as_json: bool,
    **given: Any,
) -> None:
    file = values or updates
    if file is None or (values and updates):
        raise bad("one_answer_file")
    scenario = options.scenario_from(**given)
    learner, span = _learner(scenario, name), span_of(scenario, episodes, steps)
    with located(file=str(file)):
        answers = read_answers(read_any_text(file), scenario, learner)
        if values:
            verdict = grade_values(scenario, learner, span, answers)
        else:
            verdict = grade_updates(scenario, learner, span, answers, sutton_sign)
    lines, found = (
        list(verdict_lines(verdict, scenario.world, learner, sutton_sign)),
        verdict.departure,
    )
    if reading := how_read(scenario):
        echo([reading, *[""] * (not as_json)], err=as_json)
    if as_json:
        slip = found.slip if found and found.slip != "unknown" else None
        echo_json(
            {"right": found is None, "line": found and found.line, "slip": slip, "text": lines}
        )
    else:
        echo(lines)


def _learner(scenario: Scenario, name: str | None) -> Learner:
    """The first, unless another is named."""
    names = {learner.name.casefold(): learner for learner in scenario.learners}
    if name is not None and name.casefold() not in names:
        raise not_one_of(name, [learner.name for learner in scenario.learners], "--learner")
    return scenario.learners[0] if name is None else names[name.casefold()]
