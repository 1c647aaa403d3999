import re
from string import Formatter

import pytest

from td_tui.explain.text import LOCALES, catalogue
from tests.helpers import ROOT

SECTIONS = sorted(path.stem for path in (LOCALES / "en").iterdir())
SOURCE = "\n".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))


def placeholders(message):
    plural = message[-1] if isinstance(message, list) else message
    return {(name, form) for _, name, form, _ in Formatter().parse(plural) if name}


@pytest.mark.parametrize("section", SECTIONS)
def test_both_languages_have_the_same_keys_and_placeholders(section):
    english, chinese = (
        {key: placeholders(text) for key, text in catalogue(language, section).items()}
        for language in ("en", "zh")
    )
    assert english == chinese


def test_every_message_that_the_code_names_exists():
    named = {*re.findall(rf'"({"|".join(SECTIONS)})\.([\w-]+)"', SOURCE)}
    named |= {("problem", cause) for cause in re.findall(r'\bbad\(\s*"(\w+)"', SOURCE)}
    named |= {
        ("theory", key) for key in re.findall(r'(?:prose|comment)\(\s*frame,\s*"(\w+)"', SOURCE)
    }
    assert len(named) > 250
    assert {
        (section, key) for section, key in named if key not in catalogue("en", section)
    } == set()


def test_the_courses_terms():
    chinese = "".join(path.read_text() for path in (LOCALES / "zh").iterdir())
    assert all(term in chinese for term in ("时序差分", "蒙特卡洛", "贝尔曼公式", "状态值", "回合"))
