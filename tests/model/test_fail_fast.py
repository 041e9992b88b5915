import pytest
from pydantic import BaseModel

from decisis import Invalid
from decisis.model.base import Model, parse
from decisis.model.imports import PreviewBatch


class Plain(BaseModel):
    """A plugin's model need not extend ours."""

    words: list[str] = []
    metadata: dict[str, str] = {}
    default: tuple[set[str], ...] = ()
    type: dict = {"type": "list"}


class Nesting(Model):
    plain: Plain


def problems(model, data):
    with pytest.raises(Invalid) as refusal:
        parse(model, data)
    return str(refusal.value).split("; ")


def test_a_batch_is_left_at_its_first_wrong_value():
    wrong = {"question": "Q?", "because": "B.", "key": "k", "tags": [1] * 100}
    assert problems(PreviewBatch, {"items": [{"decision": wrong}] * 100}) == [
        "items.0.decision.tags.0: Input should be a valid string"
    ]


def test_every_kind_of_collection_in_a_plugins_model_fails_fast():
    numbers = list(range(100))
    wrong = {"words": numbers, "metadata": {str(n): n for n in numbers}, "default": [numbers] * 9}
    places = [problem.partition(":")[0] for problem in problems(Nesting, {"plain": wrong})]
    assert places == ["plain.words.0", "plain.metadata.0", "plain.default.0.0"]
    assert parse(Nesting, {"plain": {}}) == Nesting(plain=Plain())


def test_a_flood_of_unknown_fields_is_one_problem():
    flood = dict.fromkeys(map(str, range(5_000)))
    assert problems(Nesting, flood) == ["has 5,000 fields, and only 1 are known"]
