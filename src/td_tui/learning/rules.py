"""The textbook's rules. Every method is the same update, towards a different target."""

from td_tui.model.world import Floats


def error(estimate: float, target: float) -> float:
    """δ = estimate − target, in Zhao's sign."""
    return estimate - target


def updated(estimate: float, alpha: float, delta: float) -> float:
    """estimate ← estimate − α·δ."""
    return estimate - alpha * delta


def step_size(terms: tuple[float, float, float, float], n: int) -> float:
    """α = c / (n + k)^p, or c·rⁿ."""
    c, k, p, r = terms
    if p == 0:
        return c if r == 1 else float(c * r ** float(n))
    if p == 1:
        return c / (n + k)
    return float(c / (n + k) ** p)


def td_target(reward: float, gamma: float, ahead: float) -> float:
    """r + γ·v(s′). Sarsa reads q(s′, a′) there, Q-learning max q, and Expected Sarsa mean q."""
    return reward + gamma * ahead


def mc_return(reward: float, gamma: float, later_return: float) -> float:
    """G ← r + γ·G, from an episode's last step to its first."""
    return reward + gamma * later_return


def n_step_target(rewards: Floats, first: int, last: int, gamma: float, ahead: float) -> float:
    """r₁ + γ·r₂ + … + γⁿ⁻¹·rₙ + γⁿ·v(sₙ), over steps `first` to `last` of a ring of rewards."""
    target = ahead
    for step in range(last, first - 1, -1):
        target = td_target(rewards[step & (len(rewards) - 1)], gamma, target)
    return target


def greediest(q: Floats, first: int, stop: int) -> int:
    """argmax q over one state's choices; the first, if several tie."""
    best, top = first, q[first]
    for choice in range(first + 1, stop):
        if q[choice] > top:
            best, top = choice, q[choice]
    return best


def mean_under_policy(q: Floats, policy: Floats, first: int, stop: int) -> float:
    """Σ π(a | s)·q(s, a)."""
    mean = 0.0
    for choice in range(first, stop):
        mean += policy[choice] * q[choice]
    return mean


def mean_under_epsilon_greedy(q: Floats, epsilon: float, first: int, stop: int) -> float:
    """(1 − ε)·max q + ε·mean q."""
    total = 0.0
    for choice in range(first, stop):
        total += q[choice]
    return float((1 - epsilon) * q[greediest(q, first, stop)] + epsilon * total / (stop - first))
