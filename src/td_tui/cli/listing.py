"""`td-tui list`."""

from td_tui.cli.options import command, json_option
from td_tui.cli.output import echo, echo_json
from td_tui.explain.text import in_language, say
from td_tui.files import builtin


@command("list")
@json_option()
def list_all(as_json: bool) -> None:
    kinds = {kind: builtin.catalogue(kind) for kind in ("scenarios", "lessons")}
    listed = {
        kind: [
            {"name": one.name, "title": in_language(one.title), "about": in_language(one.about)}
            for one in found
        ]
        for kind, found in kinds.items()
    }
    if as_json:
        echo_json(listed)
        return
    width = max(len(one["name"]) for found in listed.values() for one in found)
    for kind, found in listed.items():
        if found:
            echo(
                [
                    say(f"cli.{kind}"),
                    *(f"  {one['name']:{width}}  {one['title']}" for one in found),
                    "",
                ]
            )
