"""The world being drawn, beside its true values."""

from dataclasses import replace

from td_tui.explain.complaints import complaints
from td_tui.explain.numbers import given, short
from td_tui.explain.text import say
from td_tui.views.board.grids import world_grid
from td_tui.views.board.layout import tables_beside
from td_tui.views.board.panels import Walk, truths
from td_tui.views.drawing.heat import Scale
from td_tui.views.drawing.lines import Block, Line, Span, rule, table, tall, wrapped
from td_tui.views.frame import Frame
from td_tui.workspace.editor.draft import Draft
from td_tui.workspace.editor.editing import USUAL_CELLS, characters, draft_of
from td_tui.workspace.workspace import Workspace

_CELL_NAMES = dict(zip(USUAL_CELLS, ("plain", "forbidden", "wall", "target", "start"), strict=True))


def editor_view(workspace: Workspace, frame: Frame) -> Block:
    draft = draft_of(workspace)
    top = [rule(say("editor.unsaved" if workspace.unsaved else "editor.title"), frame.width)]
    foot = [_where(draft), *_fault(frame, draft), *_keys(draft)]
    first, at = draft.preview.learner_states[0], [draft.cell]
    process = first.learner.aim(draft.preview.scenario.process)
    inner = replace(
        frame,
        cursor=replace(draft.preview, selected=draft.cell),
        height=frame.height - len(top + foot),
    )
    walk = Walk(
        [Span(say("main.world"), "bold")],
        draft.cell,
        frozenset(),
        None if draft.fault else process.policy,
    )
    if draft.fault:
        drawn = world_grid(inner.sized(inner.width // 2), draft.grid, walk, at, "editor")
    else:
        truth = replace(truths(draft.preview, first), q=None)
        drawn = tables_beside(inner, walk, [truth], Scale.over([process.values]), at, "editor")
    return top + tall(drawn, inner.height) + foot


def _where(draft: Draft) -> Line:
    scenario, (row, column) = draft.preview.scenario, divmod(draft.cell, draft.grid.width)
    character = draft.grid.character(draft.cell)
    kind = say(f"editor.{_CELL_NAMES[character]}") if character in _CELL_NAMES else character
    where = say(
        "editor.cursor", state=f"s{draft.cell + 1}", row=row + 1, column=column + 1, kind=kind
    )
    line = [Span(where, "bold")]
    if scenario.world.valued[draft.cell] and not draft.fault:
        line.append(
            Span(
                " · "
                + say(
                    "main.true_value",
                    value=short(scenario.learners[0].aim(scenario.process).values[draft.cell]),
                )
            )
        )
    return line


def _fault(frame: Frame, draft: Draft) -> Block:
    if draft.fault:
        return tall(wrapped(complaints(draft.fault, with_file=False)[0], frame.width, "warn"), 2)
    world = draft.preview.scenario.table.world
    assert world is not None
    rewards = {name: given(value) for name, value in world.rewards.model_dump().items()}
    return [[Span(say("editor.rewards", **rewards), "dim")], []]


def _keys(draft: Draft) -> Block:
    def hints(*pairs: tuple[str, str]) -> list[Span]:
        return [
            span for key, does in pairs for span in (Span(key, "accent bold"), Span(f" {does}  "))
        ]

    own = characters(draft)[len(USUAL_CELLS) :]
    paints = [(character.lower(), say(f"editor.{name}")) for character, name in _CELL_NAMES.items()]
    rows = {
        "paint": hints(*paints, *([(" ".join(own), say("editor.own"))] if own else [])),
        "policy": hints(("^ > v < o", say("editor.arrows")), ("p", say("editor.follow"))),
    }
    labels = table([[Span(say(f"editor.{name}"), "dim"), ""] for name in rows], "ll")
    return [label + row for label, row in zip(labels, rows.values(), strict=True)]
