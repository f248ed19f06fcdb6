"""Words and cues out of a model's text, however it is chunked."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.chat.cues import CueReader
from brain_server.chat.types import Cue, Words

from .chat_stand_ins import cues_of, text_of

NOD = Cue(channel="quiet", gesture="nod")
CALL = '{"name": "TurnOn", "arguments": {"name": "a \\" }"}}'
CASES = [
    ("[[ch: quiet/nod]]\nYes.", "Yes.", [NOD]),
    ("Yes. [[ch: quiet/nod]]", "Yes.", [NOD]),
    ("Oh [[ CH : Quiet / Nod ]] yes.", "Oh yes.", [NOD]),
    ("Oh[ch:quiet/nod]yes.", "Oh yes.", [NOD]),
    ("好[[ch：quiet/nod]]的。", "好的。", [NOD]),
    ("Yes. [[ch: quiet/nod", "Yes.", [NOD]),
    ("[[ch: quiet/nod\nYes.", "Yes.", [NOD]),
    ("[[ch: mode=quiet, face=nod]]", "", [NOD]),
    ("[[ch: quiet/nod/I am so sad]]", "", [NOD]),
    ("[[ch: voice/surprised]]", "", [Cue(channel="voice", face="surprised")]),
    ("[[ch: loud/happy]]", "", [Cue(gesture="happy", face="happy")]),
    ("[[ch: off setmode=loud]]Hi", "Hi", []),
    ("[[setled=off]]", "", [Cue(set_led_mode="off")]),
    (
        "[[ch: quiet/ack setmode=silent/setled=on]]",
        "",
        [Cue(channel="quiet", gesture="ack", set_mode="silent", set_led_mode="on")],
    ),
    (f"[[ch: {'x' * 400}]]Hi", "Hi", []),
    ("Hi [[ch", "Hi", []),
    ("<think>[[ch: quiet/nod setmode=off]] 😢</think>\n\nHi", "Hi", []),
    ("Hi <THINKING>never closed", "Hi", []),
    ("Hi <thinki", "Hi", []),
    ("</think>Hi", "Hi", []),
    (f"<tool_call>{CALL}</tool_call>Hi", "Hi", []),
    (f"Hi {CALL} there", "Hi there", []),
    (f"[TOOL_CALLS][{CALL}, {CALL}]Hi", "Hi", []),
    ('[TOOL_CALLS]TurnOn[ARGS]{"name": "a"}Hi', "Hi", []),
    (f"```json\n{CALL}\n```\nHi", "Hi", []),
    ('[TurnOn(name="lamp")] Hi', "Hi", []),
    ("<|channel|>analysis<|message|>Hm<|end|><|channel|>final<|message|>Hi", "Hi", []),
    ("😊", "", [Cue(face="happy")]),
    ("A 👩‍🚀 flies 🤔", "A flies", [Cue(face="thinking")]),
    ("*sighs* Fine. *waves arms* Bye", "Fine. Bye", [Cue(face="sad")]),
    ("a\ud83db", "a b", []),
    *(
        (kept, kept, [])
        for kept in (
            "2 * 3 < 7, **bold** and *so* on",
            "See [this](http://a.b) or [[that]] [1] {x}",
            "One.\n\n- two\n- three",
            "I think so; 3<5",
        )
    ),
]


def read(chunks):
    reader = CueReader()
    items = [item for chunk in chunks for item in reader.push(chunk)] + reader.finish()
    return text_of(items), cues_of(items)


@pytest.mark.parametrize(("written", "text", "cues"), CASES, ids=range(len(CASES)))
def test_words_and_cues_are_told_apart(written, text, cues):
    for chunks in ([written], written):
        words, found = read(chunks)
        assert (words.rstrip(), found) == (text, cues)


@pytest.mark.parametrize(
    "chunk", ["Sure", "Sure, ", "It is 3.", "好的，", "a < b", "[1]"]
)
def test_plain_words_are_not_held_back(chunk):
    assert CueReader().push(chunk) == [Words(chunk)]


PLAIN = st.sampled_from(["Yes", "it is 3.5", "好的。", "a < b", "[1]", "2 * 3", "{x}"])
SECRET = st.lists(
    st.sampled_from(["SECRET", "[[ch: silent/shy]]", "<", "\n", "😢", "}", "]]"])
).map("".join)
HIDDEN = st.one_of(
    SECRET.map("<think>{}</think>".format),
    SECRET.map("<Thinking>{}</thinking>".format),
    SECRET.map('{{"name": "{}"}}'.format),
)
TAG = "[[ch: quiet/nod]]"
SCRAPS = [
    "<think>",
    "</think>",
    "[[",
    "ch:",
    "]",
    "quiet",
    "/",
    '{"',
    '"}',
    "*",
    "sighs",
]


def chunked(text, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    return [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(PLAIN, st.one_of(HIDDEN, st.just(TAG))), max_size=5),
    st.one_of(st.just(""), SECRET.map("<think>{}".format)),
    st.data(),
)
def test_every_word_and_nothing_hidden_comes_through(parts, unclosed, data):
    written = "".join(f"{plain} {aside} " for plain, aside in parts) + unclosed
    assert read(chunked(written, data)) == (
        "".join(f"{plain} " for plain, _ in parts),
        [NOD for _, aside in parts if aside == TAG],
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.one_of(st.sampled_from(SCRAPS), st.text(max_size=3))), st.data())
def test_chunking_changes_nothing(scraps, data):
    written = "".join(scraps)
    assert read(chunked(written, data)) == read([written])
