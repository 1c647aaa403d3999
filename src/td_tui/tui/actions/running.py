"""Playing, jumping, asking "what if?", and opening something else to run."""

from dataclasses import replace
from functools import partial

from td_tui.explain.text import in_language, say
from td_tui.files import builtin
from td_tui.files.disk import with_plain_line_ends
from td_tui.files.episodes.orders import FIELDS
from td_tui.files.loading import ask_about_untried_actions, load, pasted
from td_tui.files.scenario import SEEN
from td_tui.problems import BadInput, some
from td_tui.progress import Progress
from td_tui.session import moving
from td_tui.session.desk import Desk
from td_tui.session.dials import COUNTERS
from td_tui.session.span import has_episodes
from td_tui.tui import what_if
from td_tui.tui.asking import Then, Typed, ask, changes, pick, unless_edits_are_lost
from td_tui.tui.dialogs import WIDTH, Field
from td_tui.tui.stage import Stage
from td_tui.views.lines import Block, Span, indented, wrapped


async def back(stage: Stage) -> None:
    stage.pause()
    stage.command("back")


async def play(stage: Stage) -> None:
    if stage.playing:
        stage.pause()
    else:
        stage.play()
    stage.order(lambda desk, _: replace(desk, on_script=False))


async def faster(stage: Stage, by: int = 1) -> None:
    stage.player.shift(by)
    if stage.playing:
        stage.play()
        stage.draw()
    else:
        stage.tell(say("main.speed", speed=stage.player, key=stage.keys.label("play")))


async def slower(stage: Stage) -> None:
    await faster(stage, -1)


async def cancel(stage: Stage) -> None:
    stage.cancel()


async def main(stage: Stage) -> None:
    if stage.working:
        stage.cancel()
    else:
        stage.command("main")


async def forward(stage: Stage) -> None:
    await _ask_span(stage, "forward", say(f"dialog.usual_{_counted(stage)}"))


async def go_to(stage: Stage) -> None:
    await _ask_span(stage, "goto", "")


def _counted(stage: Stage) -> str:
    return COUNTERS.get(
        stage.place.view, "episodes" if has_episodes(stage.place.scenario) else "steps"
    )


async def _ask_span(stage: Stage, command: str, usual: str) -> None:
    def answer(typed: Typed, desk: Desk, progress: Progress) -> Desk:
        span = typed["span"].strip()
        return desk.obeying(f"{command} {span}", progress) if span else desk

    how = say(f"dialog.{command}_{_counted(stage)}")
    await ask(stage, say(f"dialog.{command}"), how, [Field("span", "", usual)], answer)


async def settings(stage: Stage) -> None:
    fields = what_if.fields(stage.place.scenario)

    def answer(typed: Typed, desk: Desk, progress: Progress) -> Desk:
        changed = changes(fields, typed)
        if not changed:
            return desk
        place = moving.what_if(desk.place, changed, progress)
        if "method" in changed:
            ask_about_untried_actions(place.scenario)
        return desk.at(place)

    await ask(stage, say("dialog.settings"), say("dialog.settings_how"), fields, answer)


def described(one: builtin.Listed) -> Block:
    name = [Span(in_language(one.title), "bold"), Span(f"  {one.name}")]
    return [name, *indented(wrapped(in_language(one.about), WIDTH - 6), 2)]


async def scenarios(stage: Stage) -> None:
    def open_it(name: str) -> None:
        stage.order(lambda desk, progress: desk.opening(load(name, progress=progress)))

    listed, source = builtin.catalogue("scenarios"), stage.place.scenario.source
    entries = [(described(one), partial(open_it, one.name)) for one in listed]
    current = next((at for at, one in enumerate(listed) if one.name == source), 0)
    await unless_edits_are_lost(
        stage, partial(pick, stage, say("dialog.scenarios"), entries, current)
    )


def paste(stage: Stage, text: str, **answers: object) -> None:
    """Replay pasted episodes, asking about whatever they leave open."""

    def work(desk: Desk, progress: Progress) -> Desk:
        scenario = pasted(desk.place.scenario, with_plain_line_ends(text), answers, progress)
        is_same = scenario.source == desk.place.scenario.source
        return replace(desk.opening(scenario), origin=desk.origin if is_same else None)

    def refused(error: BadInput) -> None:
        problem = error.problems[0]
        if not problem.answers:
            stage.complain(error)
            return
        choices: list[tuple[str, Then]] = [
            (_answer_label(key, value), partial(paste, stage, text, **{**answers, key: value}))
            for key, value in problem.answers
        ]
        choices.append((say("dialog.paste_no"), partial(stage.complain, error)))
        question = say(f"dialog.ask_{problem.answers[0][0]}", line=problem.line)
        stage.app.call_next(pick, stage, question, choices)

    def done(had_model: bool = stage.place.scenario.has_model) -> None:
        is_alone = had_model and not stage.place.scenario.has_model
        stage.tell(say("main.pasted_alone" if is_alone else "main.pasted"))

    stage.order(work, done, refused)


def _answer_label(key: str, value: object) -> str:
    match key, value:
        case "order", str(order):
            return say("read.comma").join(say(f"read.field_{field}") for field in FIELDS[order])
        case "actions", list(actions) if actions != [SEEN]:
            return say("read.actions", actions=some(actions))
        case "actions", _:
            return say("read.actions_seen")
    return say(f"dialog.{key}_{value}".lower())
