from decimal import Decimal

from hypothesis import example, given, settings
from hypothesis import strategies as st

from bpm.definitions import models
from bpm.definitions.drafts import Draft
from bpm.definitions.writing import write_yaml
from bpm.kernel import document
from bpm.kernel.reading import as_document, read_document
from bpm.kernel.validation import validate
from bpm.kernel.values import dumps, loads

texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
scalars = st.none() | st.booleans() | st.integers() | st.decimals(-1000, 1000, places=3) | texts
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner))


def test_rows_give_back_the_document_that_was_published(process):
    rebuilt = as_document(validate(Draft.of_process(process).document()))

    assert dumps(rebuilt).decode() == process.versions.get().document
    assert list(rebuilt["variables"]["properties"]) == ["order", "amount"]
    assert str(rebuilt["variables"]["properties"]["amount"]["minimum"]) == "0.10"
    assert rebuilt["guardConfig"]["maxRetry"] == 0


def test_every_field_of_the_document_has_a_column():
    for part, model in [
        (document.Definition, models.Process),
        (document.Activity, models.Activity),
        (document.Transition, models.Transition),
        (document.SwimLane, models.SwimLane),
        (document.GuardConfig, models.GuardConfig),
    ]:
        assert set(part.model_fields) <= {field.name for field in model._meta.get_fields()}


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.dictionaries(texts, values, max_size=3))
@example({"texts": ["no", "null", "1e3", "089", "2027-01-02", "{{ a }}", "a\n b\n\n", ""]})
@example({"numbers": [Decimal("1E+3"), Decimal("-1.5E-9"), Decimal(5), Decimal("0.10")]})
@example({"<<": {"true": 1}, "金额": "\u2028\r\n"})
def test_yaml_reads_back_as_it_was_written(value):
    assert dumps(read_document(write_yaml(loads(dumps(value))).encode())) == dumps(value)
