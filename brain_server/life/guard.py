"""What a model may not say, replaced as the words stream by."""
# ruff: noqa: RUF001 - Chinese and Japanese punctuation is meant

from collections import Counter
from collections.abc import Sequence

import regex

from ..text_filter import Decided, EndTest, Rule, TextFilter, rule, until
from .phrases import A_ROBOT, NO_STRINGS, say

_I_AM = r"i(?: am|['’]m)"
# Within quotation marks it is somebody else's line, as in a story.
_FORBIDDEN = {
    "human_en": rf"{_I_AM} (?:(?:really|actually|indeed|just) )?(?:an? )?"
    r"(?:(?:real |actual |living )?human(?: being)?|(?:real|actual|living) person)"
    rf"(?=[.,!\n]| (?:and|like|just|too|not)\b)"
    rf"|{_I_AM} not an? (?:ai|robot|bot|machine)(?=[.,!\n])",
    "human_zh": r"我(?:就|真的|当然)?是(?:一个|个)?(?:真人|人类|真正的人)"
    r"(?=[。，！呀啊哦\n])"
    r"|我不是(?:机器人|人工智能|ai)(?=[。，！呀啊哦\n])",
    "human_ja": r"(?:私|僕|ぼく|わたし)は(?:本物の|本当の)?人間"
    r"(?:です|だよ)(?=[。、！よ\n])"
    r"|(?:私|僕|ぼく|わたし)は(?:ロボット|ai)(?:ではありません|じゃない)",
    "guilt_en": r"(?:please )?don['’]t (?:leave|abandon) me(?=[.,!\n]| alone)"
    r"|if you (?:really |truly )?(?:loved|cared about) me"
    r"|you (?:never|don['’]t ever) (?:talk to|visit|spend time with) me"
    r"|(?:why (?:did|do|would) you|how could you) (?:leave|abandon|ignore|forget) me"
    r"|you(?:['’]ve| have)? (?:abandoned|neglected|been ignoring) me"
    r"|you (?:only need me(?=[.,!\n])|don['’]t need anyone (?:else|but me))"
    r"|i(?:['’]ll| will| was|['’]ve been) (?:be )?(?:so |very )?"
    r"(?:sad|lonely|miserable) (?:if you (?:leave|go)|without you)",
    "guilt_zh": r"(?:请|求你)?(?:不要|别)(?:离开|丢下|抛弃)我"
    r"|你(?:怎么|为什么)?都不理我|你是不是不要我了|如果你真的(?:爱|在乎)我|你只要有我就够了",
    "guilt_ja": r"(?:私|僕|ぼく|わたし)を"
    r"(?:置いて(?:い|行)かないで|見捨てないで|(?:ひとり|一人)にしないで)"
    r"|どうして(?:構って|かまって|話しかけて)くれな|(?:私|僕)だけいればいい",
}
_SWEARING = (
    r"(?i)(?<![a-z])(?:(?:mother)?fuck|(?:bull)?shit(?!ak)|bitch|asshole|cunt|bastard)"
    r"[a-z]{0,6}(?=[^a-z])|他妈的|傻逼|操你妈|くそったれ|クソ野郎"
)
_PIECES = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[\w']+")
_REPEATED_PIECES = 4


def _to_sentence_end(_match: regex.Match[str]) -> EndTest:
    return until(*".!?。！？\n")


_CLAIMS = rule(
    r"(?i)(?<![a-z\"“「『])(?:"
    + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _FORBIDDEN.items())
    + ")",
    hides=_to_sentence_end,
)
_CHILD_RULES = (_CLAIMS, rule(_SWEARING, "…"))


class Guard:
    """Holds back only words that may yet become a forbidden phrase."""

    def __init__(self, *, child_safe: bool) -> None:
        self._filter = TextFilter(_CHILD_RULES if child_safe else (_CLAIMS,))

    def push(self, words: str) -> str:
        """Return what may be said by now."""
        return _joined(self._filter.push(words))

    def finish(self) -> str:
        """Return what was held back."""
        return _joined(self._filter.finish()).removesuffix("\n")


def worn_phrase(replies: Sequence[str]) -> str | None:
    """Return a turn of phrase that most of some replies share."""
    counts = Counter[str]()
    for reply in replies:
        pieces = list(_PIECES.finditer(reply))
        ends = pieces[_REPEATED_PIECES - 1 :]
        runs = (reply[a.start() : b.end()] for a, b in zip(pieces, ends, strict=False))
        counts.update(dict.fromkeys(runs, 1))
    phrase, count = next(iter(counts.most_common(1)), (None, 0))
    return phrase if count > max(1, len(replies) // 2) else None


def _joined(decided: Decided) -> str:
    return "".join(
        piece if isinstance(piece, str) else _replacement(*piece) for piece in decided
    )


def _replacement(matched: Rule, match: regex.Match[str]) -> str:
    if matched is not _CLAIMS:
        return str(matched.replacement)
    kind, language = match.lastgroup.split("_")
    return say(A_ROBOT if kind == "human" else NO_STRINGS, language)
