"""One spelling for the many ways in which a recogniser writes the same words."""

import unicodedata
from collections.abc import Sequence
from enum import StrEnum

# Only the characters that the built-in phrases use.
TRADITIONAL = (
    "靜說話點聲輕閉別講開關燈環動復複狀態長聽錄見沒這樣結"
    "對謝請幫煩嗎們現確認錯問題許調細語擺個槓線帶傾裡來囉機"
)
SIMPLIFIED = (
    "静说话点声轻闭别讲开关灯环动复复状态长听录见没这样结"
    "对谢请帮烦吗们现确认错问题许调细语摆个杠线带倾里来啰机"
)
KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
FOLDING = (
    KATAKANA_TO_HIRAGANA
    | str.maketrans(TRADITIONAL + "妳您", SIMPLIFIED + "你你")
    # The long-vowel mark comes and goes: オーケー, オッケ, バイバーイ.
    | str.maketrans({"ー": None, "/": "slash"})
)
TRADITIONAL_TAGS = {"hant", "tw", "hk", "mo"}


class Language(StrEnum):
    """The languages that commands are answered in."""

    ENGLISH = "en"
    SIMPLIFIED = "zh-Hans"
    TRADITIONAL = "zh-Hant"
    JAPANESE = "ja"

    @classmethod
    def nearest(cls, tag: str) -> Language:
        """Return the language for a tag such as `zh_TW`, or else English."""
        primary, *rest = tag.lower().replace("_", "-").split("-")
        if primary == "zh":
            simplified = "hans" in rest or TRADITIONAL_TAGS.isdisjoint(rest)
            return cls.SIMPLIFIED if simplified else cls.TRADITIONAL
        return cls.JAPANESE if primary == "ja" else cls.ENGLISH

    def pick(self, versions: Sequence[str]) -> str:
        """Return this language's version, of those given in the languages' order."""
        return versions[list(Language).index(self)]


def fold(text: str) -> str:
    """Drop case, width, spaces, punctuation and the choice of script."""
    folded = unicodedata.normalize("NFKC", text).casefold().translate(FOLDING)
    # Marks stay, since they are the vowels of Thai and Hindi.
    return "".join(each for each in folded if unicodedata.category(each)[0] in "LMN")


def is_traditional(text: str) -> bool:
    """Whether Chinese text shows that it is in the traditional script."""
    return not set(text).isdisjoint(TRADITIONAL)
