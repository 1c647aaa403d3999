"""A scenario: a world, a policy and some learners, checked and ready to run."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from td_tui.files import builtin
from td_tui.files.checking import checked
from td_tui.files.disk import Document, read_text, read_toml
from td_tui.files.episodes import Episodes, read_episodes
from td_tui.files.learners import build_learners, check_learners
from td_tui.files.policies import build_policy
from td_tui.files.schema import ScenarioTable
from td_tui.files.settings import Settings, with_settings
from td_tui.files.worlds import build_world
from td_tui.learning.learner import Learner, rmse
from td_tui.learning.run import Progress, Run, quietly
from td_tui.model.optimal import refuse_endless
from td_tui.model.policy import uniform
from td_tui.model.process import Process
from td_tui.model.world import Floats, World
from td_tui.problems import BadInput, Mistakes, bad, located

DEFAULT = "default"


@dataclass(frozen=True, eq=False)
class Scenario:
    source: str  # a built-in name or a path
    document: Document  # all that is needed to build it again
    table: ScenarioTable
    process: Process
    learners: tuple[Learner, ...]
    episodes: Episodes | None  # to replay, in place of sampling

    @property
    def world(self) -> World:
        return self.process.world

    @property
    def gamma(self) -> float:
        return self.process.gamma

    @property
    def seed(self) -> int:
        return self.table.seed

    @property
    def title(self) -> Mapping[str, str]:
        return self.table.title or {"en": Path(self.source).stem}

    @property
    def has_model(self) -> bool:
        """False for episodes that came with no world: nothing is then known to be true."""
        return self.table.world is not None

    @property
    def shares_experience(self) -> bool:
        if self.episodes is not None:
            return not self.episodes.own
        return len(self.learners) == 1 or all(one.explore is None for one in self.learners)

    def truth(self, learner: Learner) -> Floats | None:
        return learner.aim(self.process).values if self.has_model else None

    def rmse(self, learner: Learner, values: Floats) -> float | None:
        truth = self.truth(learner)
        return None if truth is None else float(rmse(self.world, values, truth))

    def need_model(self) -> None:
        if not self.has_model:
            raise bad("no_model")

    def new_run(self, learner: Learner) -> Run:
        script = None if self.episodes is None else self.episodes.script(learner.name)
        return Run(self.process, learner, self.seed, script)

    def changed(self, settings: Settings) -> "Scenario":
        return build(with_settings(self.document, settings), self.source, like=self)


def load(
    source: str | None,
    settings: Settings | None = None,
    replay: Path | None = None,
    progress: Progress = quietly,
) -> Scenario:
    """A built-in or a file, with settings applied and, if given, episodes to replay."""
    if source is None and replay is not None:
        return for_episodes(read_text(replay), str(replay), settings or {}, progress)
    source = source or DEFAULT
    return prepared(
        read_toml(builtin.find("scenarios", source)), source, settings or {}, replay, progress
    )


def prepared(
    document: Document, source: str, settings: Settings, replay: Path | None, progress: Progress
) -> Scenario:
    if replay is not None:
        document["episodes"] = read_text(replay)
    with located(file="--set"):
        document = with_settings(document, settings)
    with located(file=source):
        return build(document, source, episodes_file=str(replay or ""), progress=progress)


def for_episodes(text: str, file: str, settings: Settings, progress: Progress) -> Scenario:
    """The default world, if the episodes are just what it gives; otherwise no world at all."""
    with located(file=file):
        try:
            usual = read_toml(builtin.find("scenarios", DEFAULT))
            scenario = build(with_settings(usual, {**settings, "episodes": text}), DEFAULT)
            if scenario.episodes and scenario.episodes.pay_as(scenario.world):
                return scenario
        except BadInput:
            pass
        document = with_settings({"gamma": 1.0, "episodes": text}, settings)
        return build(document, file, episodes_file=file, progress=progress)


def build(
    document: Document,
    source: str,
    like: Scenario | None = None,
    episodes_file: str = "",
    progress: Progress = quietly,
) -> Scenario:
    """Check a document and build it, reusing those parts of `like` that have not changed."""
    document = with_settings(document, {})
    table = checked(ScenarioTable, document)

    def kept(*keys: str) -> Scenario | None:
        same = like and all(like.document.get(key) == document.get(key) for key in keys)
        return like if same else None

    with Mistakes() as mistakes:
        with mistakes.noted():
            check_learners(table.learners)
        world = None
        if table.world is not None:
            world = old.world if (old := kept("world")) else build_world(table.world)
        elif table.episodes is None:
            raise bad("missing", "world")

    episodes = None
    if old := kept("world", "episodes", "numbering"):
        episodes = old.episodes
    elif table.episodes is not None:
        with located(file=episodes_file, key="" if episodes_file else "episodes"):
            episodes = read_episodes(table.episodes, world, table.numbering, progress)
    if episodes is not None:
        world = episodes.world
    assert world is not None

    with Mistakes() as mistakes:
        with mistakes.noted():
            learners = build_learners(table.learners, world)
        if table.world is None:
            process = Process(world, uniform(world), table.gamma)
        else:
            old = kept("world", "policy", "gamma")
            process = old.process if old else _process(table, world)
    scenario = Scenario(source, document, table, process, learners, episodes)
    for learner in learners:
        scenario.truth(learner)  # solve now, where a refusal can still be reported
        if episodes is not None:
            with located(file=episodes_file):
                episodes.check_serves(learner)
    return scenario


def _process(table: ScenarioTable, world: World) -> Process:
    process = Process(world, build_policy(table.policy, world, table.gamma), table.gamma)
    if table.gamma == 1:
        refuse_endless(world, process.trapped)
    process.check_solvable()
    return process
