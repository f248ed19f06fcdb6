"""What code alone can tell about a sentence: its kind, subject, date and doubt."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import IntEnum, StrEnum
from functools import lru_cache

import regex

from .dates import coming_day
from .words import fold, one_line, sentences, term_set

MAX_FACT_CHARACTERS = 500
_CACHED = 4096


class Kind(StrEnum):
    """What sort of thing is known, which decides how long it stays true."""

    CONSTRAINT = "constraint"
    IDENTITY = "identity"
    PREFERENCE = "preference"
    HABIT = "habit"
    EVENT = "event"
    STATE = "state"
    NOTE = "note"


class Standing(IntEnum):
    """How good the evidence is."""

    CANDIDATE = 0
    LEARNT = 1
    TOLD = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """Something that may be a fact, with the exchange in which it was said."""

    text: str
    person: str
    kind: Kind
    standing: Standing
    exchange: str | None
    day: date
    due: date | None = None
    # A known fact that this repeats in other words, or contradicts.
    repeats: int | None = None
    replaces: int | None = None


# Patterns see folded text, in which kanji have their simplified Chinese forms.
def _pattern(text: str) -> regex.Pattern[str]:
    return regex.compile(fold(text))


# 我叫 gives a name, but also orders a taxi or tells someone what to do.
_CALLED = "叫(?![你您他她它了过的个车醒]|外卖)"
_KINDS = {
    Kind.CONSTRAINT: _pattern(
        r"allergic|intolerant|\b(have|has|got) (\w+ ){0,3}(allerg|intoleran)"
        r"|\b(can'?t|cannot|don'?t|doesn'?t|do not|never) (eat|drink)s? "
        r"(?!(this|that|it|these|now|right|any ?more|another|enough|much)\b)"
        r"|('m|'re|\bam|\bis|\bare) (a )?(vegan|vegetarian|co?eliac|diabetic)\b"
        r"|\b(don'?t|do not|never) (ever |want to )?"
        r"(mention|bring up|talk about|call me) (?!(it|that|this)\b)"
        r"|过敏|忌口|不能[吃喝](?![了这那])|不吃(?![了这那饭])|吃素"
        r"|(不要|别)再?(跟我|和我)?(提(?!醒)|叫我(?!起))"
        r"|アレルギー(が|です|だ|な|持)|(食べられ|飲め)(ない|ません)"
        r"|話は?しないで|ベジタリアン"
    ),
    Kind.IDENTITY: _pattern(
        r"\b(name|birthday) is\b|\bmy \w+ is (called|named)\b|\b(i|we) (now )?live in\b"
        rf"|\bi (now )?work (at|for|as)\b|我{_CALLED}|名字[是叫]|生日是"
        r"|我们?(现在)?住在|名前は|誕生日は|に住んで"
    ),
    Kind.PREFERENCE: _pattern(
        r"\bfavou?rite\b|\bi (really |don'?t |do not )?(like|love|hate|prefer|enjoy)\b"
        r"(?= \w)(?! (you|it|that|this|how|when|what)\b)"
        r"|喜欢(?![你这那])|讨厌|爱[吃喝]|好き|嫌い|苦手"
    ),
    Kind.HABIT: _pattern(
        r"\bi (usually|always|often)\b|\bevery (\w*day|morning|night|week)"
        r"|每[天周晚]|经常|毎[日朝週晩]|いつも"
    ),
}
_OCCASION = _pattern(
    r"\b(an?|my|our|the|have) (\w+ ){0,2}(interview|exam|test|appointment|meeting"
    r"|presentation|surgery|operation|trip|flight|party|wedding|match|concert"
    r"|deadline|dentist|doctor|audition|race)s?\b"
    r"|面试|考试|开会|会议|手术|旅行|出差|比赛|婚礼|医院|牙医|演讲"
    r"|面接|試験|テスト|会議|手術|出張|試合|結婚式|病院|歯医者|発表"
)
_OWN = _pattern(
    r"\b(i|my|me|we|our)\b|我|[ぁ-ん]|^(please )?(don'?t|do not|never)\b|^别|^不要"
)
_NOT_A_STATEMENT = _pattern(
    r"\?|[吗呢か][。.]?$|什么|哪|^(what|when|where|who|why|how|which|do (i|you)|does"
    r"|did|is|are|am|can|could|would|remind|set|add|put|play|turn|tell|find|say)\b"
    r"|提醒|帮我|教えて|(?<!ないで)ください"
    # A transcript often lacks its question mark.
    r"|啥|谁|多少|几[月号]|は何|何[ぁ-ん]|なに|いつ(?!も)|どこ|だれ|(は|っけ)。?$"
)
_HEDGE = _pattern(
    r"\b(maybe|perhaps|might|probably|think|guess|if|wish|pretend|imagine|said|says"
    r"|kidding|suppose)\b|可能|也许|好像|大概|如果|假如"
    r"|かも|たぶん|多分|もし|気がする|らしい"
)
_FOR_NOW = _pattern(r"\b(today|tonight)\b|今[天晚日夜]")
_FIRM = _pattern(
    r"favou?rite (\w+ ){1,3}(is|are)\b|is my favou?rite|最喜欢|一番好き|好きな.+は"
)
_NEGATION = _pattern(r"\b(not|never|no longer)\b|n't|[不没]|ない|ません")
_NEGATION_WORDS = _pattern(
    r"\b(never|no longer|any more|now|really)\b|不再?|没|现在|もう"
)
# Things of which a person has one at a time, so that a new value ends the old.
_ONE_EACH = "name|birthday|code|number|password|pin|address|size|age|job|colou?r|spot"
_SEVERAL = "friend|sister|brother|son|daughter|colleague|cousin"
_SUBJECTS = [
    _pattern(pattern)
    for pattern in (
        r"^(.*\bfavou?rite .+?) (?:is|are)\b",
        rf"^(.*\b(?:{_ONE_EACH})) is\b",
        rf"^((?:my|our) (?!{_SEVERAL})\w+ is) (?:called|named)\b",
        r"^(.+? (?:is|are)) (?:now )?(?:in|under|behind|inside|on|at) (?:the|my|our)\b",
        r"^(.+? lives?) in\b",
        r"^(.+? works? (?:at|for|as))\b",
        r"^(.*(?:最喜欢的.+?|名字|生日|密码|号码|地址))[是叫]",
        rf"^(我的?[猫狗]?{_CALLED}|.+?[住放]在)",
        r"^(.*(?:好きな.+?|名前|誕生日|番号|パスワード|住所))は",
        r"に(住んで)",
    )
]
# Search leaves pronouns out, but "her birthday" is not "my birthday".
_OTHERS = _pattern(r"\b(?:you|your|he|his|she|her|they|their|it|its)\b|[你他她它]")
_NOW = _pattern(r"\b(?:now|actually|new),? |现在|其实|今は|実は")


@lru_cache(_CACHED)
def subject(text: str) -> frozenset[str]:
    """Return what a sentence gives the one value of, or nothing."""
    folded = _NOW.sub("", fold(text))
    if not is_negative(text):
        for number, pattern in enumerate(_SUBJECTS):
            if match := pattern.search(folded):
                marks = {f"#{number}", *regex.findall(r"\bas$", match[1])}
                return term_set(match[1]) | marks | _others(match[1])
    return frozenset()


@lru_cache(_CACHED)
def is_negative(text: str) -> bool:
    """Whether a sentence denies something."""
    return bool(_NEGATION.search(fold(text)))


@lru_cache(_CACHED)
def gist(text: str) -> frozenset[str]:
    """Return what a sentence is about, whether it affirms or denies it."""
    folded = fold(text)
    about = term_set(_NEGATION_WORDS.sub("", folded)) or frozenset([folded])
    return about | _others(folded)


def told(text: str, person: str, exchange: str | None, day: date) -> Statement:
    """Return what a person asked to have remembered."""
    kind, due = _classify(fold(text), day)
    return Statement(
        text=one_line(text),
        person=person,
        kind=kind,
        standing=Standing.TOLD,
        exchange=exchange,
        day=day,
        due=due,
    )


def noticed(text: str, person: str, exchange: str, day: date) -> Iterator[Statement]:
    """Yield what people say of themselves in passing. A mere liking must recur."""
    for sentence in sentences(text):
        folded = fold(sentence)
        if (
            len(sentence) > MAX_FACT_CHARACTERS
            or _NOT_A_STATEMENT.search(folded)
            or not _OWN.search(folded)
        ):
            continue
        kind, due = _classify(folded, day)
        if kind is Kind.NOTE:
            continue
        plain = kind not in (Kind.PREFERENCE, Kind.HABIT) or _FIRM.search(folded)
        passing = kind is Kind.CONSTRAINT and _FOR_NOW.search(folded)
        direct = plain and not (passing or _HEDGE.search(folded))
        yield Statement(
            text=one_line(sentence),
            person=person,
            kind=kind,
            standing=Standing.LEARNT if direct else Standing.CANDIDATE,
            exchange=exchange,
            day=day,
            due=due,
        )


def _others(folded: str) -> set[str]:
    return {f"#{pronoun}" for pronoun in _OTHERS.findall(folded)}


def _classify(folded: str, day: date) -> tuple[Kind, date | None]:
    for kind, pattern in _KINDS.items():
        if pattern.search(folded):
            return kind, None
    if _OCCASION.search(folded) and (due := coming_day(folded, day)):
        return Kind.EVENT, due
    return Kind.NOTE, None
