"""Text to phrases: markup, sentence ends and chunking."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_server.speech.phrases import MAX_PHRASE_BYTES, PhraseSplitter, stream_phrases

CASES = [
    # Numbers and names stay whole.
    ("It is up 15.7% today. Good.", ["It is up 15.7% today.", "Good."]),
    ("余额是1,000.00元。谢谢！", ["余额是1,000.00元。", "谢谢！"]),
    ("Es sind 22,1 °C. Schön.", ["Es sind 22,1 °C.", "Schön."]),
    ("Ask J.K. Rowling or Dr. Smith.", ["Ask J.K. Rowling", "or Dr. Smith."]),
    ("J. R. R. Tolkien wrote it. Yes.", ["J. R. R. Tolkien wrote it.", "Yes."]),
    ("It rings at 7:30. Sleep well.", ["It rings at 7:30.", "Sleep well."]),
    ("See example.com for more.", ["See example.com for more."]),
    ("No. It's off.", ["No.", "It's off."]),
    ('He said "go." We went.', ['He said "go."', "We went."]),
    # The first clause goes alone; later ones wait for their sentence.
    ("Sure, I can, if you like. Done.", ["Sure,", "I can, if you like.", "Done."]),
    ("好的，灯已经打开了。还有吗？", ["好的，", "灯已经打开了。", "还有吗？"]),
    ("はい、つけました。ほかには？", ["はい、", "つけました。", "ほかには？"]),
    # Markup
    ("It is **Tuesday**.", ["It is Tuesday."]),
    ("**Done.** Next _one_.", ["Done.", "Next one."]),
    ("## Plan\n- milk\n  * eggs\n---\n> Go", ["Plan", "milk", "eggs", "Go"]),
    ("One\r\n- two\r\n", ["One", "two"]),
    ("Read [the guide](https://a.org/b_(c)).", ["Read the guide."]),
    (
        "Open https://www.example.com/a?b=1. Then wait.",
        ["Open example.com.", "Then wait."],
    ),
    ("Run:\n```sh\nls -l\n```\nDone.", ["Run:", "Done."]),
    ("Use `living_room` <b>now</b>", ["Use living room now"]),
    ("| Room | Heat |\n|---|---|\n| Hall | 20 |", ["Room,", "Heat,", "Hall, 20,"]),
    ("2 * 3 is 6 and 2*4 is 8.", ["2 × 3", "is 6 and 2×4 is 8."]),
    ("If a < b and b > c then -5.", ["If a < b", "and b > c then -5."]),
    ("Say [[h@loU]]", ["Say h@loU"]),
    # Emoji and stage directions
    ("😀", []),
    ("Good 👍🏽 job 👨‍👩‍👧 🇯🇵 ❤️", ["Good job"]),
    ("*sighs* Fine.", ["Fine."]),
    ("Hello. *tilts head* Who is it?", ["Hello.", "Who is it?"]),
    ("That is *really* in *Paris*.", ["That is really in Paris."]),
    ("*yes*", ["yes"]),
    # Reasoning and tool calls
    ("<think>Hmm. A lamp.</think>It is on.", ["It is on."]),
    ("Wait. <THINKING>never closed. At all.", ["Wait."]),
    ("Wait. <thinki", ["Wait."]),
    ('<tool_call>{"name": "on"}</tool_call>Done.', ["Done."]),
    ('On it. {"name": "a}\\"", "arguments": {"b": 1}} Done.', ["On it.", "Done."]),
    ('[TOOL_CALLS][{"name": "on"}]', []),
    ("[channel: voice] Hello.", ["Hello."]),
    (
        (
            "<|channel|>analysis<|message|>Hmm.<|end|>"
            "<|start|>assistant<|channel|>final<|message|>Hello."
        ),
        ["Hello."],
    ),
    ("a\x00b\ud83d c", ["a b c"]),
]

FRAGMENTS = [
    *["<think>", "</think>", "```", "**", "*", "[", "](", ")", '{"', '"}', "http://"],
    *[". ", ".", ", ", "\n", " ", "# ", "。", "😀", "1", "Dr", "word", "灯", "<", "|"],
]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def split(chunks, language="en"):
    splitter = PhraseSplitter(language)
    phrases = [phrase for chunk in chunks for phrase in splitter.feed(chunk)]
    return [phrase.text for phrase in [*phrases, *splitter.finish()]]


@pytest.mark.parametrize(("text", "phrases"), CASES, ids=range(len(CASES)))
def test_phrases_whole_or_letter_by_letter(text, phrases):
    assert split([text]) == phrases
    assert split(list(text)) == phrases


def test_a_dot_after_a_number_depends_on_the_language():
    assert split(["Am 3. Oktober."], "de") == ["Am 3. Oktober."]
    assert split(["It is 3. October."], "en") == ["It is 3.", "October."]


@pytest.mark.parametrize("text", ["It is on. ", "Sure, ", "灯开了。", "はい、"])
def test_a_phrase_does_not_wait_for_the_next(text):
    assert [phrase.text for phrase in PhraseSplitter("en").feed(text)] == [text.strip()]


async def test_a_sentence_is_released_when_its_writer_stalls():
    heard = asyncio.Event()

    async def text():
        yield "Let me check."
        await heard.wait()
        yield " It is 15."
        await asyncio.sleep(0.6)
        yield "7 degrees."

    phrases = []
    async with asyncio.timeout(20):
        async for phrase in stream_phrases(text(), "en"):
            phrases.append(phrase.text)
            heard.set()
    assert phrases == ["Let me check.", "It is 15.7 degrees."]


@seeded
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=40))
def test_any_text_gives_clean_phrases_however_it_is_chunked(chunks):
    phrases = split(chunks)
    assert phrases == split(["".join(chunks)])
    for phrase in phrases:
        assert any(character.isalnum() for character in phrase)
        assert not set(phrase) & set("*`[]\n😀")


@seeded
@given(
    st.lists(
        st.sampled_from(["lamp", "Anna", "15.7%", "1,000", "on.", "so,", "电灯", "é"]),
        max_size=200,
    )
)
def test_plain_words_are_never_lost_or_cut(words):
    assert " ".join(split([" ".join(words)])).split() == words


def test_text_without_any_break_is_still_bounded():
    phrases = split(["灯" * 1000])
    assert "".join(phrases) == "灯" * 1000
    assert max(len(phrase.encode()) for phrase in phrases) <= MAX_PHRASE_BYTES
