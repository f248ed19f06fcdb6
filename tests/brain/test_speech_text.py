"""Early cuts, a reply's language and hallucinations: the rules that need no sound."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain_server.speech.hallucinations import is_courtesy, without_hallucinations
from brain_server.speech.phrases import PhraseSplitter
from brain_server.speech.script import ReplyLanguage

from .test_phrases import seeded, split


def released(text):
    """Return each phrase with the number of words, or signs, written by then."""
    splitter = PhraseSplitter("en")
    tokens = re.findall(r" ?\S+", text) if " " in text else text
    return [
        (phrase.text, count)
        for count, token in enumerate(tokens, 1)
        for phrase in splitter.feed(token)
    ]


@pytest.mark.parametrize(
    ("text", "first", "written"),
    [
        ("Sure, I can", "Sure,", 1),
        ("好的，我来", "好的，", 3),
        ("The weather in Tokyo today is sunny and", "The weather in Tokyo today", 7),
        ("The kitchen light is on and the hall", "The kitchen light", 6),
        ("I have set a timer for ten minutes from", "I have set a timer", 7),
        ("We could ask Mary Jane Watson about it", "We could ask", 7),
        ("Die Temperatur im Haus beträgt gerade zwanzig", None, 7),
        ("今天北京的天气非常晴朗而且温度适合出门", "今天北京的", 9),
        ("明天下午三点钟有一个重要的会议", "明天下午", 9),
        ("今日の東京の天気はとても良くて", "今日の東京の", 9),
    ],
)
def test_the_first_phrase_leaves_early(text, first, written):
    phrase, count = released(text)[0]
    assert count == written
    assert phrase == (first or text.rpartition(" ")[0])


@pytest.mark.parametrize(
    "text",
    [
        "Turned on the living room light",
        "It costs 1,000 dollars.",
        "ありがとうございます。",
        "おはようございます。",
        "灯已经打开了。",
    ],
)
def test_a_short_reply_stays_whole(text):
    assert split([text]) == [text]


def test_after_a_short_opening_the_next_phrase_is_not_long_in_coming():
    text = (
        "Yes. The old lamp beside the sofa has been switched off since early today too"
    )
    (_, first), (_, second), *_ = released(text)
    assert second - first <= 12


def test_a_quotation_mark_after_a_comma_is_not_spoken_alone():
    assert split(['"Hi," he said.']) == ['"Hi,', "he said."]


@seeded
@given(
    st.lists(
        st.sampled_from(["天气", "的", "リビング", "を", "15.7", "WiFi"]), max_size=60
    )
)
def test_unspaced_text_is_never_lost_or_cut_inside_a_number_or_latin_word(parts):
    phrases = split(parts)
    assert "".join(phrases) == "".join(parts)
    for whole in ("15.7", "WiFi"):
        assert sum(phrase.count(whole) for phrase in phrases) == parts.count(whole)


@pytest.mark.parametrize(
    ("requested", "reply", "languages"),
    [
        ("en", "はい、|了解。|東京都。|OK!|25。", "ja ja ja ja ja"),
        ("ja", "了解。|電気をつけました。", "ja ja"),
        ("en", "天気予報。|晴天。", "ja ja"),
        ("ja", "这是灯。|好的。", "zh zh"),
        ("en", "好的，|打开 Living Room Light。|Wi-Fi|也好了。", "zh zh zh zh"),
        ("zh", "OK，|“ありがとう”是说谢谢这样的话。", "zh zh"),
        ("zh", "Sure,|the word 猫 means cat.", "en en"),
        ("zh", "好的。|Here it is in English.|Yes.|就这样。", "zh en en zh"),
        ("de", "Ja,|gern.|はい。|Das war ein Wort.", "de de ja de"),
        ("uk", "Привіт!|42.", "uk uk"),
        ("en", "Привет!|안녕하세요.", "ru ko"),
    ],
)
def test_a_replys_language_changes_only_on_evidence(requested, reply, languages):
    language = ReplyLanguage(requested)
    assert [language.of(phrase) for phrase in reply.split("|")] == languages.split()


@pytest.mark.parametrize(
    "text",
    [
        " you",
        "You. You.",
        "...",
        "[BLANK_AUDIO]",
        "(upbeat music)",
        "♪♪",
        "Thanks for watching!",
        "Thank you so much for watching, and I'll see you in the next video.",
        "Thank you for watching. Please subscribe.",
        "Subtitles by the Amara.org community",
        "谢谢观看",
        "謝謝大家收看，下次再見",
        "请不吝点赞 订阅 转发 打赏支持明镜与点点栏目",
        "字幕由Amara.org社区提供",
        "ご視聴ありがとうございました。",
        "最後までご視聴いただきありがとうございます",
        "チャンネル登録をお願いします！",
    ],
)
def test_what_noise_turns_into_is_dropped(text):
    assert without_hallucinations(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Thank you.",
        "Good night.",
        "How are you?",
        "Set it to 21.5 degrees. Thanks!",
        "Thanks for watching the house.",
        "Subscribe to the bin calendar.",
        "Turn on the subtitles.",
        "谢谢",
        "晚安",
        "打开字幕",
        "ありがとうございました",
        "おやすみなさい",
    ],
)
def test_what_people_say_is_kept(text):
    assert without_hallucinations(text) == text


def test_a_request_survives_the_sign_off_after_it():
    assert without_hallucinations("Lights off. Thanks for watching!") == "Lights off."
    assert without_hallucinations("关灯。谢谢观看。") == "关灯。"


def test_only_bare_courtesies_need_a_clear_voice():
    assert all(map(is_courtesy, ["Thank you. Bye!", "谢谢", "おやすみなさい。"]))
    assert not any(map(is_courtesy, ["Yes.", "Stop.", "Thank you, lights off.", ""]))
