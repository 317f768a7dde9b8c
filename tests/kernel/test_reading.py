from decimal import Decimal

import pytest

from bpm.kernel.errors import Invalid
from bpm.kernel.reading import read_document
from bpm.kernel.values import MAX_BYTES


@pytest.mark.parametrize(
    "text",
    [
        '{\n\t"名": [0.1, 2, true, null]\n}',
        "名:\n- 0.1\n- 2\n- true\n-\n",
        "{名: [0.1, 2, True, ~]}",
        "---\n名: [0.1, 2, true, null]\n---\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_reads_the_same_however_it_was_saved(text, encoding, newline):
    data = text.replace("\n", newline).encode(encoding)
    assert read_document(data) == {"名": [Decimal("0.1"), 2, True, None]}


def test_words_dates_and_codes_stay_text():
    document = read_document(b"on: [no, 2027-01-02, 12:30, 007, '1', !!str 2]")
    assert document == {"on": ["no", "2027-01-02", "12:30", "007", "1", "2"]}


def test_anchors_and_merges_are_written_out():
    document = read_document(b"a: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}")
    assert document["b"] == {"x": 1, "y": 3}


DOUBLING = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(29))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"a": {"a": 1},\n "a": 2}', "line 2, column 2: `a` is given twice"),
        ("名: 1\nb: 2\n名: 3".encode(), "line 3, column 1: `名` is given twice"),
        (b'{"a": [1,\n]}', "remove the comma"),
        (b"a:\n\tb: 1", "line 2, column 1: .* Indent with spaces"),
        (b"url: {{ base }}", "line 1, column 7: .* Put quotes"),
        (b"condition: !urgent", "line 1, column 12: .* Put quotes"),
        (b"condition: ! urgent", "line 1, column 12: .* Put quotes"),
        (b"a: 1\n---\nb: 2", "second document"),
        (b"a: &a [*a]", "No finished value"),
        (b"a: 1\nb: caf\xe9", "line 2, column 7: This is not UTF-8"),
        ("a: 1".encode("utf-16"), "line 1, column 1: .* Save the file as UTF-8"),
        (b"a: \x00", "line 1, column 4: .* control character"),
        (b'// note\n{"a": 1}', "line 1, column 1: .* no comments"),
        (b"```yaml\na: 1\n```", "Remove the lines with"),
        ("a:\xa01\nb: 2".encode(), "line 1, column 3: .* no-break space"),
        (b"", "is empty"),
        (b"[1]", "is a list"),
        (b'{"a": NaN}', "column 7: `NaN` is not finite"),
        (b'{"a": ' + b"1" * 5000 + b"}", "100 digits"),
        (b"a: " + b"1" * 5000, "100 digits"),
        (b'{"a": ' + b"[" * 100_000, "nested more than"),
        (b"a: " + b"[" * 100_000, "nested more than"),
        (DOUBLING.encode(), "each alias in full"),
        (b" " * (MAX_BYTES + 1), "larger than"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_malformed_file_is_refused_with_its_place_and_cause(data, message):
    with pytest.raises(Invalid, match=message):
        read_document(data)
