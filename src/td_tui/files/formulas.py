"""Step sizes as people write them, brought to the form of a Schedule. They are never run."""

import ast
import re
import warnings

from td_tui.files.cells import plain
from td_tui.learning.schedule import Schedule
from td_tui.problems import bad

STEEPEST = 10.0
_SPELLINGS = (
    (r"(?<=\d),(?=\d)", "."),
    (r"(?<![\d.])0+(?=\d)", ""),
    (r"n\(s(,a)?\)|k", "n"),
    (r"√n", "√(n)"),
    (r"√", "sqrt"),
    (r"[·×]", "*"),
    (r"\^", "**"),
    (r"%$", "/100"),
    (r"(?<=[\d)])(?=[n(])", "*"),
)


def parse_schedule(given: object, zero_allowed: bool = False) -> Schedule:
    text = "".join(plain(str(given).replace("²", "^2")).replace("⁄", "/").lower().split())
    # 1/2n could be n/2 or 1/(2n).
    is_clear = len(text) < 200 and not re.search(r"/[\d.]+n", text)
    for written, meant in _SPELLINGS:
        text = re.sub(written, meant, text.replace("{", "(").replace("}", ")"))
    try:
        with warnings.catch_warnings(action="ignore"):
            schedule = _reduced(ast.parse(text if is_clear else "", mode="eval").body)
        c, k, p, r = (float(term) + 0.0 for term in schedule.terms)
    except (SyntaxError, ValueError, TypeError, ArithmeticError):
        raise bad("schedule", given=given) from None
    if p < 0 or k <= -1 or not 0 < r <= 1 or (p and r < 1):
        raise bad("schedule", given=given)
    if p > STEEPEST or k > 1e15:
        raise bad("schedule_extreme", most=STEEPEST)
    schedule = Schedule(c, k if p else 0.0, p, r)
    first = schedule.at(1) if (1 + k) ** p else float("inf")
    if not (0 < first <= 1 or (zero_allowed and c == 0)):
        raise bad("chance_range" if zero_allowed else "alpha_range", first=f"{first:g}")
    return schedule


def _reduced(node: ast.expr) -> Schedule:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return Schedule(float(number))
        case ast.Name(id="n"):
            return Schedule(1.0, p=-1.0)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _product(Schedule(-1.0), _reduced(operand))
        case ast.Call(func=ast.Name(id="sqrt"), args=[inner]):
            return _power(_reduced(inner), Schedule(0.5))
        case ast.BinOp(op=op, left=left, right=right):
            first, second = _reduced(left), _reduced(right)
            match op:
                case ast.Add():
                    return _sum(first, second)
                case ast.Sub():
                    return _sum(first, _product(Schedule(-1.0), second))
                case ast.Mult():
                    return _product(first, second)
                case ast.Div():
                    c, k, p, r = second.terms
                    above = Schedule(first.c / c, first.k, first.p, first.r)
                    return _product(above, Schedule(1.0, k, -p, 1 / r))
                case ast.Pow():
                    return _power(first, second)
    raise ValueError


def _is_linear(term: Schedule) -> bool:
    return term.p == -1 and term.r == 1


def _sum(first: Schedule, second: Schedule) -> Schedule:
    if first.constant and second.constant:
        return Schedule(first.c + second.c)
    line, shift = (second, first) if first.constant else (first, second)
    if not (_is_linear(line) and shift.constant):
        raise ValueError
    return Schedule(line.c, line.k + shift.c / line.c, -1.0)


def _product(first: Schedule, second: Schedule) -> Schedule:
    if first.p and second.p and first.k != second.k:
        raise ValueError
    k = first.k if first.p else second.k
    return Schedule(first.c * second.c, k, first.p + second.p, first.r * second.r)


def _power(base: Schedule, exponent: Schedule) -> Schedule:
    if exponent.constant:
        return Schedule(base.c**exponent.c, base.k, base.p * exponent.c, base.r**exponent.c)
    if not (base.constant and _is_linear(exponent)):
        raise ValueError
    ratio = base.c**exponent.c
    return Schedule(ratio**exponent.k, r=ratio)
