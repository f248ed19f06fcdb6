import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from custom_components.stackchan.understanding.aliases import AliasError, read_aliases
from custom_components.stackchan.understanding.matching import (
    LEXICONS,
    match_command,
    match_consent,
)
from custom_components.stackchan.understanding.phrases import Command
from custom_components.stackchan.understanding.replies import reply
from custom_components.stackchan.understanding.spelling import Language

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
BUILT_IN = [
    (language, phrase, command)
    for language, lexicon in LEXICONS.items()
    for phrase, command in sorted(lexicon.commands.items())
]
HEARD = {
    ("silent", "en"): [
        "Be quiet.",
        "Hey Stack Chan, be quiet please!",
        "Slash silent.",
    ],
    ("silent", "zh-Hans"): ["请安静一点。", "别说话"],
    ("silent", "zh-Hant"): ["請安靜一點", "閉嘴！"],
    ("silent", "ja"): ["静かにしてください。", "スタックちゃん、しずかにして"],
    ("quiet", "en"): ["Could you speak softly?", "/quiet"],
    ("quiet", "zh-Hans"): ["小声一点吧"],
    ("quiet", "ja"): ["小声で話して"],
    ("voice", "en"): ["OK, Momo, you can talk now."],
    ("voice", "zh-Hant"): ["你現在可以說話了"],
    ("voice", "ja"): ["もう喋っていいよ"],
    ("led off", "en"): ["／ＬＥＤ　ｏｆｆ", "Turn off your lights", "slash L.E.D. off"],
    ("led off", "ja"): ["ＬＥＤを消して"],
    ("stop", "ja"): ["ｽﾄｯﾌﾟ", "すとっぷ"],
    ("cancel", "en"): ["Nevermind."],
    ("goodbye", "ja"): ["バイバーイ"],
}


def test_commands_match_as_recognisers_write_them():
    for expected, texts in HEARD.items():
        for text in texts:
            match = match_command(text, "en-GB", "Momo")
            assert match, text
            assert (match.command, match.language) == expected, text


def test_other_sentences_are_not_commands():
    others = (
        "|...|please|Momo|don't be quiet|turn off the lights|lights off|stop the music"
        "|tell the kids to be quiet|you can't talk now|can you talk now?|off|/silently"
        "|不要安静|关灯|停止播放|可以说话了吗|電気を消して|静かにしないで|音楽を止めて"
    )
    for text in [*others.split("|"), "stop " * 5000]:
        assert match_command(text, "en", "Momo") is None, text


def test_a_word_of_two_languages_is_answered_in_the_expected_one():
    answers = [match_command("停止", tag).language for tag in ("ja", "zh_TW", "zh-CN")]
    assert answers == ["ja", "zh-Hant", "zh-Hans"]


def test_only_a_plain_yes_is_consent():
    assert all(map(match_consent, ["Yes.", "yes, please", "是的。", "確認", "はい。"]))
    assert [match_consent(text) for text in ("No!", "不要", "いいえ")] == [False] * 3
    for text in (
        "Yes?",
        "はい？",
        "是吗",
        "can you confirm",
        "yes, no",
        "Thank you.",
        "",
    ):
        assert match_consent(text) is None, text


def test_every_command_has_phrases_and_a_reply_in_every_language():
    assert all(
        set(each.commands.values()) == set(Command) for each in LEXICONS.values()
    )
    for language in Language:
        spoken = {c for c in Command if reply(c, language, mode="", led="")}
        assert spoken == set(Command) - {Command.STOP}


@seeded
@given(st.sampled_from(BUILT_IN), st.data())
def test_case_and_punctuation_change_nothing(built_in, data):
    language, phrase, command = built_in
    noise = st.sampled_from(["", " ", ",", "。", "！", "　"])
    written = "".join(
        data.draw(st.sampled_from([each, each.upper()])) + data.draw(noise)
        for each in phrase
    )
    assert match_command(written, language).command is command


@seeded
@given(
    st.sampled_from(BUILT_IN), st.sampled_from(["don't", "the music", "他说", "犬が"])
)
def test_a_command_inside_a_sentence_is_none(built_in, more):
    language, phrase, _ = built_in
    assert match_command(f"{more} {phrase}", language) is None
    assert match_command(f"{phrase} {more}", language) is None


@seeded
@given(st.lists(st.text(max_size=8) | st.sampled_from(["=", "/silent", "\n"])))
def test_any_aliases_are_usable_or_blame_a_line(pieces):
    text = "".join(pieces)
    try:
        assert "" not in read_aliases({"aliases": text})
    except AliasError as error:
        assert text.splitlines()[error.line - 1].strip()  # noqa: PT017


@pytest.mark.parametrize(
    ("options", "blame"),
    [
        ({"aliases": "a = /off\n\nb /off"}, "aliases, line 3: no_equals_sign"),
        ({"aliases": "a = /silnet"}, "line 1: unknown_command"),
        ({"aliases": "! = /off"}, "line 1: bad_phrase"),
        (
            {"aliases": "a＝off", "listen_keywords": "A"},
            "keywords, line 1: phrase_taken",
        ),
        ({"listen_keywords": "a\n" * 101}, "line 101: too_many_lines"),
    ],
)
def test_a_mistyped_line_is_named(options, blame):
    with pytest.raises(AliasError, match=blame):
        read_aliases(options)
