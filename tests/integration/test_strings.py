"""Every key that the code uses has a text, and no text is left in English."""

import ast
import json
import re
from pathlib import Path

import pytest
import yaml
from homeassistant.helpers import entity_registry as er

from custom_components.stackchan.const import DOMAIN
from custom_components.stackchan.services import ACTIONS

FOLDER = Path(__file__).parents[2] / "custom_components" / DOMAIN
NAMES = {"{name}", "LED", "Assist", "Anthropic"}


def flatten(tree, path=""):
    for key, branch in tree.items():
        if isinstance(branch, dict):
            yield from flatten(branch, f"{path}{key}.")
        else:
            yield path + key, branch


def texts(language):
    file = FOLDER / "translations" / f"{language}.json"
    return dict(flatten(json.loads(file.read_text())))


ENGLISH = texts("en")


def literals(node):
    match node:
        case ast.Constant(str(text)):
            yield text
        case ast.IfExp(body=one, orelse=other):
            yield from (*literals(one), *literals(other))


@pytest.fixture(scope="module")
def nodes():
    trees = [ast.parse(path.read_text()) for path in FOLDER.rglob("*.py")]
    return [node for tree in trees for node in ast.walk(tree)]


def test_errors_and_issues_have_a_text_and_fill_its_placeholders(nodes):
    checked = 0
    for node in nodes:
        match node:
            case ast.Call(ast.Name("mistake" | "failure"), [key, *_], given):
                pattern = "exceptions.{}.message"
            case ast.Call(ast.Name("set_issue"), [_, key, *_], given) if given[1:]:
                pattern = "issues.{}.description"
            case _:
                continue
        for name in literals(key):
            checked += 1
            needed = set(re.findall(r"{(\w+)}", ENGLISH[pattern.format(name)]))
            names = {each.arg for each in given}
            assert None in names or needed <= names, name
    assert checked > 30


def test_flows_have_a_text_for_each_step_error_and_end(nodes):
    used = set()
    for node in nodes:
        match node:
            case ast.Call(
                ast.Attribute(attr="async_show_form" | "async_show_menu"),
                [],
                [ast.keyword("step_id", key), *_],
            ):
                kind = "step"
            case ast.Call(ast.Attribute(attr="async_abort"), [], [reason, *_]):
                kind, key = "abort", reason.value
            case ast.Assign([ast.Subscript(ast.Name("errors"))], key):
                kind = "error"
            case _:
                continue
        used |= {f"{kind}.{name}" for name in literals(key)}
    known = {
        ".".join(key.split(".")[1:3])
        for key in ENGLISH
        if key.startswith(("config.", "options."))
    }
    assert len(used) > 15
    assert used - known == set()


@pytest.mark.parametrize("kind", ["services", "triggers", "conditions"])
def test_what_the_editor_offers_has_names_and_an_icon(kind):
    offered = yaml.safe_load((FOLDER / f"{kind}.yaml").read_text())
    icons = json.loads((FOLDER / "icons.json").read_text())
    assert icons[kind].keys() == offered.keys()
    wanted = set()
    for name, item in offered.items():
        wanted |= {f"{kind}.{name}.name", f"{kind}.{name}.description"}
        for field, details in item.get("fields", {}).items():
            wanted.add(f"{kind}.{name}.fields.{field}.name")
            if select := details["selector"].get("select"):
                prefix = f"selector.{select['translation_key']}.options"
                wanted |= {f"{prefix}.{option}" for option in select["options"]}
    assert wanted - ENGLISH.keys() == set()


def test_each_action_is_described_with_the_fields_that_it_takes():
    described = yaml.safe_load((FOLDER / "services.yaml").read_text())
    assert {name: set(item.get("fields", ())) for name, item in described.items()} == {
        name: set(action.fields) for name, action in ACTIONS.items()
    }
    errors = {
        field.error for each in ACTIONS.values() for field in each.fields.values()
    }
    assert {f"exceptions.{key}.message" for key in errors} - ENGLISH.keys() == set()


async def test_a_robots_entities_have_names_and_named_states(clock, home, mcp):
    wanted, registry = set(), er.async_get(home.hass)
    for entity in er.async_entries_for_config_entry(registry, mcp.entry.entry_id):
        prefix = f"entity.{entity.domain}.{entity.translation_key}"
        if not (entity.original_name or entity.original_device_class):
            assert entity.domain in {"assist_satellite", "media_player"}, prefix
        offers = entity.capabilities or {}
        if entity.translation_key not in {"pipeline", "avatar"}:  # Users name these.
            wanted |= {f"{prefix}.state.{each}" for each in offers.get("options", ())}
        wanted |= {
            f"{prefix}.state_attributes.event_type.state.{each}"
            for each in offers.get("event_types", ())
        }
    assert wanted
    assert wanted - ENGLISH.keys() == set()


@pytest.mark.parametrize("language", ["ja", "zh-Hans"])
def test_nothing_is_left_in_english(language):
    untranslated = {
        text for text in texts(language).values() if not re.search("[ぁ-鿿]", text)
    }
    assert untranslated - NAMES == set()
