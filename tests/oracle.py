"""Every method again, from the textbook, with none of our arithmetic."""

from collections import Counter

from td_tui.learning.engine.records import CUT, ENDED


def relearned(made, learner, moves):
    world, gamma, policy = made.world, made.gamma, made.process.policy
    table, counts = learner.initial_table(world).tolist(), Counter()
    episode, traces = [], {}

    def alpha(entry):
        return learner.alpha.c / (counts[entry] + learner.alpha.k) ** learner.alpha.p

    def towards(entry, target):
        counts[entry] += 1
        table[entry] += alpha(entry) * (target - table[entry])

    def ahead(move):
        if move.ending == ENDED:
            return 0
        if learner.method.name in ("td", "sarsa"):
            return table[move.next_choice if learner.by_action else move.next_state]
        own = world.choices(move.next_state)
        return (
            max(table[c] for c in own)
            if learner.method.name == "q-learning"
            else sum(policy[c] * table[c] for c in own)
        )

    def gain(first):
        return sum(gamma**k * reward for k, (_, reward) in enumerate(episode[first:]))

    for move in moves:
        entry, stops = move.choice if learner.by_action else move.state, move.ending in (ENDED, CUT)
        episode.append((entry, move.reward))
        entries = [entry for entry, _ in episode]
        if learner.method.name in ("mc", "mc-q"):
            for t in reversed(range(len(episode) * stops)):
                if not (learner.first_visit and entries[t] in entries[:t]):
                    towards(entries[t], gain(t))
        elif learner.lam is not None:
            counts[entry] += 1
            traces[entry] = 1 if learner.replacing else traces.get(entry, 0) + 1
            surprise = move.reward + gamma * ahead(move) - table[entry]
            for held in traces:
                table[held] += alpha(held) * traces[held] * surprise
                traces[held] *= gamma * learner.lam
        else:
            due = len(episode) - learner.n
            for t in range(max(due, 0), len(episode) if stops else due + 1):
                towards(entries[t], gain(t) + gamma ** (len(episode) - t) * ahead(move))
        if stops:
            episode, traces = [], {}
    return table


LEARNERS = [
    *({"method": method} for method in ("td", "sarsa", "expected-sarsa", "q-learning")),
    *(
        {"method": method, "visits": visits}
        for method in ("mc", "mc-q")
        for visits in ("first", "every")
    ),
    *(
        {"method": method, **more}
        for method in ("td", "sarsa")
        for more in ({"n": 3}, {"lambda": 0.7}, {"lambda": 0.7, "trace": "replacing"})
    ),
    {"method": "sarsa", "explore": 0.3},
    {"method": "q-learning", "explore": "1/n^0.5"},
]


def random_walk_error(method, alpha, episodes, draw):
    """Sutton and Barto's Example 6.2, by TD(0) or every-visit MC: the RMSE after some episodes."""
    values = [0, *[0.5] * 5, 0]
    for _ in range(episodes):
        path = [3]
        while 0 < path[-1] < 6:
            path.append(path[-1] + draw.choice((-1, 1)))
            if method == "td":
                state, to = path[-2:]
                values[state] += alpha * ((to == 6) + values[to] - values[state])
        for state in path[:-1] if method == "mc" else ():
            values[state] += alpha * ((path[-1] == 6) - values[state])
    return (sum((values[state] - state / 6) ** 2 for state in range(1, 6)) / 5) ** 0.5
