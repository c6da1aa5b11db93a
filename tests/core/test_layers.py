"""The import rule sees no reverse relation: `competition.submissions` needs no import."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from django.apps import apps

ROOT = Path(__file__).parents[2]
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"][
    "contracts"
]
LAYERS = next(one["layers"] for one in CONTRACTS if one.get("containers") == ["competition"])
IS_LOOKUP = re.compile(r"(Q|filter|exclude|get|get_or_create)$")
TAKES_PATHS = re.compile(r"values|order_by|_related$|^(only|defer|F|OuterRef|Count|Max|Min|Sum)$")


def relations_to_later_apps(app):
    later = LAYERS[: LAYERS.index(app)]
    return {
        name
        for model in apps.get_models()
        if model._meta.app_label not in later
        for relation in model._meta.related_objects
        if relation.related_model._meta.app_label in later
        for name in (relation.name, relation.get_accessor_name())
    }


def names_followed(source):
    """Attributes and the steps of lookups, each with its line. Types are unknown, so by name."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute):
            yield node.attr, node.lineno
        elif isinstance(node, ast.Call):
            called = ast.unparse(node.func).rpartition(".")[2]
            paths = [keyword.arg or "" for keyword in node.keywords if IS_LOOKUP.match(called)]
            if TAKES_PATHS.search(called):
                paths += [str(one.value) for one in node.args if isinstance(one, ast.Constant)]
            yield from (
                (name, node.lineno) for path in paths for name in path.lstrip("-").split("__")
            )


def slips(app, source):
    forbidden = relations_to_later_apps(app)
    return [(name, line) for name, line in names_followed(source) if name in forbidden]


@pytest.mark.parametrize("app", LAYERS[1:])
def test_no_app_follows_a_relation_into_a_later_one(app):
    folder, forbidden = ROOT / "competition" / app, relations_to_later_apps(app)
    found = {path: slips(app, path.read_text("utf-8")) for path in folder.rglob("*.py")}
    for path in folder.rglob("*.html"):
        tags = " ".join(re.findall(r"{[{%].*?[%}]}", path.read_text("utf-8")))
        found[path] = forbidden & set(re.findall(r"\.(\w+)", tags))
    assert not {path: names for path, names in found.items() if names}


@pytest.mark.parametrize(
    "source",
    [
        "competition.submissions.all()",
        "Competition.objects.filter(submissions__practice=False)",
        "Q(solution__snapshots=None)",
        "rows.order_by('-teams__name')",
        "Count('posts')",
    ],
)
def test_the_check_sees_each_way_to_follow_one(source):
    assert slips("definition", source) and not slips("debrief", source)
