import html

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobrec.board import cleaning


@pytest.mark.parametrize(
    ("given_text", "clean"),
    [
        ("&lt;p&gt;R&amp;amp;D&lt;br/&gt;caf&amp;eacute;&lt;/p&gt;", "R&D café"),
        ('<ul><li class="a">One</li><li><b>T</b>wo&nbsp;&#x26;&#39;</li></ul><!-- x -->', "One Two &'"),
        ("<style>p {top: 0}</style>Text<script>track()</script>", "Text"),
        ("Ｊａｖａ　ｴﾝｼﾞﾆｱ cafe\u0301", "Java エンジニア café"),
        ("a\r\n\tb\0 \u200bc\xa0", "a b c"),
        (
            "List<String>, pay <5 or >9, a<b and c>d, R&D, ?a=1&copy=2",
            "List<String>, pay <5 or >9, a<b and c>d, R&D, ?a=1&copy=2",
        ),
        ("<p> </p>", None),
        ("NULL", None),
        (None, None),
    ],
)
def test_descriptions(given_text, clean):
    assert cleaning.prose(pa.array(["kept", given_text])).to_pylist() == ["kept", clean]


def test_a_hostile_title_stays_text():
    titles = ["<script>alert(1)</script>", "=1+1", 'O\'Neil "Jr"']
    assert cleaning.text(pa.array(titles)).to_pylist() == titles


def test_labels_that_differ_in_case_width_or_padding_are_one():
    assert cleaning.labels(pa.array(["Tokyo", " tokyo ", "ＴＯＫＹＯ", "NA", ""])).to_pylist() == [
        *["tokyo"] * 3,
        "na",
        None,
    ]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text("aé'\";#1", max_size=8), max_size=5))
def test_unescaping_undoes_the_standard_library(texts):
    escaped = pa.array([html.escape(text) for text in texts], pa.string())
    assert cleaning.text(escaped).to_pylist() == [text or None for text in texts]
