"""Which of many texts a request is about, by the words that they share."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc"
_RUNS = regex.compile(
    rf"(?V1)(?P<signs>[{_UNSPACED}]+)|\d+|\p{{Lu}}?[[\p{{Ll}}\p{{Lo}}\p{{M}}]--[{_UNSPACED}]]+"
    r"|\p{Lu}+(?!\p{Ll})"
)
_HAN = regex.compile(r"\p{Han}")
_FILLER = frozenset(
    regex.split(
        " ",
        "a about all an and any are as at be but by can could do does for from get "
        "give has have how i if in is it its just let like make me my no not now of "
        "one or our please s set should so some t tell that the there this to use "
        "want was we what when which who why will with would yes you your "
        "的 了 是 我 你 把 吗 请 一",
    )
)
# Home Assistant names its domains and tools in English, whatever the household speaks.
_MEANINGS = {
    "light": "lamp|\\bdim|bright|dark|灯|燈|亮|暗|照明|電気|ライト|明る|ランプ",
    "climate temperature": "thermostat|heat|warm|cold|cool|degree|空调|暖气|温度|冷|热"
    "|エアコン|暖房|暑|寒",
    "cover position": "blind|curtain|shutter|shade|garage|窗帘|车库"
    "|カーテン|シャッター",
    "media player": "music|song|\\bplay|pause|radio|\\btv\\b|音乐|歌|播放|暂停"
    "|电视|音楽|曲|再生|テレビ",
    "volume": "loud|quieter|softer|音量|声音|ボリューム",
    "timer": "minute|countdown|计时|定时|分钟|タイマー",
    "todo list item": "shopping|\\bbuy|清单|购物|待办|リスト|買い物",
    "calendar event": "schedule|agenda|appointment|meeting|日程|日历|予定|カレンダー",
    "weather": "\\brain|forecast|umbrella|天气|雨|天気",
    "vacuum": "clean|hoover|扫地|打扫|掃除",
    "fan": "风扇|扇風機|ファン",
    "lock": "锁|鍵|ロック",
    "humidity": "humid|湿",
    "broadcast": "announce|广播|放送",
    "stackchan": "your (?:head|face)|\\bnod\\b|机器人|表情|转头|点头|ロボット|うなず",
}
_GLOSSARY = [(regex.compile(f"(?i){cue}"), said) for said, cue in _MEANINGS.items()]


def terms(text: str) -> frozenset[str]:
    """Return a text's words, and for unspaced scripts its signs and pairs of signs."""
    found: set[str] = set()
    for run in _RUNS.finditer(unicodedata.normalize("NFKC", text)):
        if signs := run["signs"]:
            found.update(
                _HAN.findall(signs), map(str.__add__, signs, signs[1:], strict=False)
            )
        elif (word := run[0].casefold()) not in _FILLER:
            found.add(word.removesuffix("s").removesuffix("e") or word)
    return frozenset(found - _FILLER)


def wishes(request: str) -> frozenset[str]:
    """Return a request's terms, with Home Assistant's words for what it is about."""
    meant = (said for cue, said in _GLOSSARY if cue.search(request))
    return terms(" ".join((request, *meant)))


class Index:
    """Texts by their terms. A rare term counts for more than a common one."""

    def __init__(self, texts: Iterable[frozenset[str]]) -> None:
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._size = 0
        for self._size, text in enumerate(texts, 1):
            for term in text:
                self._holders[term].append(self._size - 1)

    def rank(
        self, wanted: frozenset[str], earlier: frozenset[str] = frozenset()
    ) -> list[int]:
        """Return the numbers of the texts that match, the best first."""
        scores: dict[int, float] = defaultdict(float)
        for term in sorted((wanted | earlier) & self._holders.keys()):
            holders = self._holders[term]
            weight = math.log1p(self._size / len(holders))
            for number in holders:
                scores[number] += weight if term in wanted else weight / 3
        return sorted(scores, key=lambda number: (-scores[number], number))
