"""Strict tables, and pydantic's findings as our own problems."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationError
from pydantic_core import ErrorDetails

from td_tui.problems import MOST_REPORTED, BadInput, Mistakes, bad, located, nearest, not_one_of

LANGUAGES = ("en", "zh")


class Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def one_of(*words: str) -> PlainValidator:
    """One of some words, in any letter case."""

    def check(given: object) -> str:
        word = str(given).strip().lower().replace("_", "-")
        if word not in words:
            raise not_one_of(given, words)
        return word

    return PlainValidator(check)


def _wording(given: object) -> dict[str, str]:
    texts: dict[str, Any] = given if isinstance(given, dict) else {"en": given}
    if not texts or not all(key in LANGUAGES and isinstance(texts[key], str) for key in texts):
        raise bad("wording")
    return texts


def _name(given: object) -> str:
    given = str(given) if type(given) is int else given
    if not isinstance(given, str) or not given.strip() or not given.isprintable():
        raise bad("name", given=repr(given))
    return given.strip()


def _listed(given: object) -> object:
    return [given] if isinstance(given, str | int) else given


Wording = Annotated[dict[str, str], PlainValidator(_wording)]  # a text, by language
Name = Annotated[str, PlainValidator(_name)]
Names = Annotated[list[Name], BeforeValidator(_listed)]

T = TypeVar("T", bound=Table)

_KINDS = {
    "float_type": "needs_number",
    "int_type": "needs_whole_number",
    "string_type": "needs_text",
    "bool_type": "needs_boolean",
    "list_type": "needs_list",
    "dict_type": "needs_table",
    "model_type": "needs_table",
    "finite_number": "not_finite",
    "greater_than_equal": "too_small",
    "less_than_equal": "too_large",
    "too_short": "empty",
    "too_long": "too_many",
    "missing": "missing",
}


def checked(table: type[T], document: Mapping[str, Any]) -> T:
    try:
        return table.model_validate(document)
    except ValidationError as error:
        findings = error.errors(include_url=False)[:MOST_REPORTED]
    with Mistakes() as mistakes:
        for finding in findings:
            with mistakes.noted(), located(key=_key(finding["loc"])):
                raise _reworded(table, finding)
    raise AssertionError("pydantic refused a document without a reason")


def _key(path: tuple[int | str, ...]) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path)
    return "".join(parts).removeprefix(".")


def _reworded(table: type[Table], finding: ErrorDetails) -> BadInput:
    context = finding.get("ctx", {})
    if isinstance(ours := context.get("error"), BadInput):
        return ours
    if finding["type"] == "extra_forbidden":
        *path, key = finding["loc"]
        known = _keys_at(table, path)
        return bad("unknown_key", near=nearest(str(key), known), known=", ".join(known))
    limit = next(
        (f"{bound:,.12g}" for bound in context.values() if type(bound) in (int, float)), ""
    )
    given = "" if finding["type"] == "missing" else repr(finding["input"])[:60]
    return bad(_KINDS.get(finding["type"], "invalid"), given=given, limit=limit)


def _keys_at(table: type[Table], path: list[int | str]) -> list[str]:
    for part in path:
        if isinstance(part, str) and (field := table.model_fields.get(part)):
            table = _table_in(field.annotation) or table
    return [field.alias or name for name, field in table.model_fields.items()]


def _table_in(annotation: object) -> type[Table] | None:
    if isinstance(annotation, type) and issubclass(annotation, Table):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)
