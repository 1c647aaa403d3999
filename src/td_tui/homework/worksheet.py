"""A worksheet and its answer key."""

from collections.abc import Iterator
from itertools import groupby

from td_tui.explain.describing import method_name
from td_tui.explain.documents import Heading, Paragraph, Part, Rows
from td_tui.explain.exports import worked_updates
from td_tui.explain.numbers import given, short
from td_tui.explain.story import action_word
from td_tui.explain.text import in_language, say
from td_tui.explain.working import entry_label, written_label
from td_tui.files.scenario import Scenario
from td_tui.learning.engine.records import CUT, ENDED, GOES_ON, Move
from td_tui.learning.learner import Learner
from td_tui.model.world import NONE
from td_tui.session.headless import events
from td_tui.session.learner_state import LearnerState
from td_tui.session.timeline import Timeline


def worksheet(scenario: Scenario, sutton_sign: bool, with_answers: bool) -> Iterator[Part]:
    happened = list(events(Timeline(scenario), None))
    title = say(
        "sheet.key" if with_answers else "sheet.title",
        title=in_language(scenario.title),
        seed=scenario.seed,
    )
    yield Heading(title, 1)
    if not with_answers:
        yield from _given(scenario, happened)
    for index, learner in enumerate(scenario.learners):
        own = [one for one in happened if one.index == index]
        yield Heading(say("sheet.part", number=index + 1, name=learner.name))
        yield Paragraph(_task(learner, sutton_sign))
        values: list[Part] = [
            Paragraph(say("sheet.final")),
            _values(scenario, learner, own, with_answers),
        ]
        yield from (
            [*worked_updates(own, sutton_sign), *values]
            if with_answers
            else [*values, _blanks(own)]
        )


def _given(scenario: Scenario, happened: list[LearnerState]) -> Iterator[Part]:
    world = scenario.world
    yield Heading(say("sheet.world"))
    ends = ", ".join(
        name for name, is_end in zip(world.names, world.terminal, strict=True) if is_end
    )
    yield Paragraph(
        say("sheet.discount", gamma=given(scenario.gamma))
        + (" " + say("sheet.terminal", states=ends) if ends else "")
    )
    if grid := world.grid:
        cells = [
            f"s{state + 1} {grid.character(state).strip('.')}"
            for state in range(grid.width * grid.height)
        ]
        rows = [
            [str(row + 1), *cells[row * grid.width : (row + 1) * grid.width]]
            for row in range(grid.height)
        ]
        yield Rows([[say("sheet.row"), *map(str, range(1, grid.width + 1))], *rows])
        yield Paragraph(say("sheet.map_key"))
    else:
        yield Paragraph(say("sheet.states", states=", ".join(world.names)))
    yield Heading(say("sheet.episodes"))
    yield Paragraph(say("sheet.episodes_how"))
    moves = [one.move for one in happened if one.index == 0 and not one.shown and one.move]
    for episode, own in groupby(moves, key=lambda move: move.episode):
        yield Paragraph(f"{say('sheet.episode', number=episode)}: {_episode(scenario, list(own))}")


def _episode(scenario: Scenario, moves: list[Move]) -> str:
    world, last, words = scenario.world, moves[-1], []

    def action(choice: int) -> list[str]:
        has_choice = choice != NONE and len(world.action) > len(world.acting)
        return [action_word(world, world.action_name(choice))] * has_choice

    for move in moves:
        words += [world.names[move.state], *action(move.choice), given(move.reward)]
    words.append(world.names[last.next_state])
    if any(learner.method.needs_next_action for learner in scenario.learners):
        words += action(last.next_choice)
    stop = {ENDED: "sheet.ends", CUT: "sheet.cut", GOES_ON: "sheet.unfinished"}[last.ending]
    return f"{', '.join(words)} {say(stop)}"


def _task(learner: Learner, sutton_sign: bool) -> str:
    sentences = [say("sheet.task", method=method_name(learner), alpha=learner.alpha)]
    sentences += [say("sheet.n_counts")] * (not learner.alpha.constant)
    sentences += [say("sheet.backwards")] * (not learner.method.bootstraps)
    sentences += [say("sheet.two_tables")] * (learner.method.tables > 1)
    sentences += [say("sheet.explores", epsilon=learner.explore)] * (learner.explore is not None)
    return " ".join([*sentences, say("main.sign_sutton" if sutton_sign else "main.sign_zhao")])


def _blanks(own: list[LearnerState]) -> Rows:
    titles = (
        "sheet.episode_head",
        "main.move",
        "sheet.entry",
        "work.target",
        "work.error",
        "sheet.new",
    )
    rows = [[say(title) for title in titles]]
    for one in own:
        if one.update and one.move:
            move = one.update.visit - (one.move.step - one.move.length)
            rows.append(
                [
                    str(one.move.episode),
                    str(move),
                    written_label(one.scenario.world, one.learner, one.update),
                    "",
                    "",
                    "",
                ]
            )
    return Rows(rows)


def _values(
    scenario: Scenario, learner: Learner, own: list[LearnerState], with_answers: bool
) -> Rows:
    """Every entry of every state that the episodes pass through: all that the working can read."""
    world, moves = scenario.world, [one.move for one in own if one.move]
    states = sorted(
        {
            state
            for move in moves
            for state in (move.state, move.next_state)
            if not world.terminal[state]
        }
    )
    first, last = learner.initial_table(world), own[-1].run.memory.estimates
    rows = [[say("sheet.entry"), say("sheet.initial"), say("sheet.final_head")]]
    for entry in (entry for state in states for entry in learner.entries(world, state)):
        rows.append(
            [
                entry_label(world, learner, entry),
                given(first[entry]),
                short(last[entry], 5) * with_answers,
            ]
        )
    if learner.method.reads_every_action and learner.aims_at_epsilon is None:  # by the policy
        chances = (
            "π(a|s)",
            *(short(scenario.process.policy[c]) for state in states for c in world.choices(state)),
        )
        rows = [[row[0], chance, *row[1:]] for row, chance in zip(rows, chances, strict=True)]
    return Rows(rows)
