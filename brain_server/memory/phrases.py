"""Requests about memory, recognised in English, Chinese and Japanese."""

from dataclasses import dataclass
from enum import Enum, auto

import regex

from .words import one_line

MAX_CHARACTERS = 1_000


class Wish(Enum):
    """What a person asks of memory."""

    REMEMBER = auto()
    FORGET = auto()
    # "Forget about the timer" is no request to erase, unless a fact is about that.
    FORGET_IF_KNOWN = auto()
    FORGET_ALL = auto()
    RECALL = auto()
    RECALL_ALL = auto()
    YES = auto()
    NO = auto()
    QUESTION = auto()


@dataclass(frozen=True, slots=True)
class Request:
    """A wish, what it is about ("" for the last exchange), and its language."""

    wish: Wish
    about: str
    language: str


_POLITELY = "(?:can|could|would|will) you (?:please )?"
_LEAD = (
    r"(?:(?:hey|hi|ok|okay|oh|and|also|now|so|no|actually|please|just|stack[- ]?chan"
    r"|sorry|wait|oops|um|never ?mind)"
    rf"\b[,.!]? )*(?:{_POLITELY}|i(?: want| need|'d like) you to )?"
)
_TAIL = r"(?:,? (?:please|for me|okay|ok|thanks))*"
_ZH_LEAD = r"(?:(?:请|請|麻烦|你|帮我|幫我|给我|一定|要)[,，]?)*"
_ZH_FORGET = "(?:忘掉|忘[记記]|忘了)"
_ZH_LAST = (
    "(?:[这這那][个個件条句]?[事话話]?|它"
    "|我?[刚剛][才刚剛](?:[说說]的|那句|的)?[话話事]?)"
)
_JA_LEAD = r"(?:(?:ねえ|あと|スタックチャン)[、,]? ?)*"
_JA_PLEASE = r"(?:ください|下さい|ほしい|くれる)?[ねよ]?"
_JA_REMEMBER = (
    rf"(?:覚え|憶え|おぼえ)(?:てお[いき]て|といて|ていて|てて|て){_JA_PLEASE}"
)
_JA_FORGET = rf"(?:忘れ|わすれ)て{_JA_PLEASE}"
_JA_LAST = "(?:(?:今|いま|さっき)(?:の|言った)(?:こと|話|の)?|それ|これ)"
_JA_ABOUT = "(?:という|っていう)?(?:のこと|こと|の話|について)"
_X = "(?P<about>.+?)"
_CLAUSE = r"(?P<about>(?:i|we)\b.+?|(?!to ).+? (?:is|are|has|likes|lives) .+?)"
_JA_KNOW = "覚えてい?(?:る|ます)[のか]?"
_JA_ME = "(?:私|わたし|僕)(?:のこと|について)[をで]?、?"
_PHRASES = {
    "en": {
        Wish.FORGET_ALL: r"(?:forget|erase) everything(?: you know)?(?: about me)?",
        Wish.FORGET: r"forget (?:about |i (?:just |ever )?said )?(?:that|this)"
        r"|(?:forget|erase) (?:what|that) i (?:just )?(?:said|told you)(?: that)?"
        r"|forget (?:what|everything|all)(?: (?:i said|i told you|you know))? "
        rf"about {_X}|forget that {_CLAUSE}"
        r"|forget (?:about |that )?(?P<about>(?:my|our|where) [^,]+?)",
        Wish.FORGET_IF_KNOWN: r"forget (?:about |that )?(?P<about>[^,]+?)",
        Wish.RECALL_ALL: r"(?:tell me )?what (?:do )?you (?:remember|know about me)"
        r"(?: about me)?|what have i (?:told you|asked you to remember)"
        r"|what did i (?:ask|tell) you to remember",
        Wish.RECALL: r"what (?:do you (?:remember|know)|did i (?:say|tell you)) "
        rf"about {_X}|do you (?:still )?(?:remember|recall) {_X}"
        r"|remember (?P<about>(?:what|when|where|who|how|that time|the time) .+?)",
        Wish.REMEMBER: r"remember (?:that|this)"
        r"|(?:remember|keep in mind|don'?t forget)(?: that[,:]?| this[,:.]|[,:]) "
        rf"(?!to ){_X}|remember {_CLAUSE}|remember (?P<about>(?:my|our) [^:]+: .+?)"
        rf"|{_X}[,.!] (?:so )?(?:please )?remember (?:that|this)",
        Wish.YES: r"(?:yes|yeah|yep|right|correct|that'?s (?:right|true))"
        r"(?:,? (?:it is|i do|i am|that'?s right|i'?m sure|do it|go ahead"
        r"|(?:erase|delete|forget) (?:it|them)))?",
        Wish.NO: r"(?:no|nope|not really|that'?s (?:wrong|not true|not right))",
        Wish.QUESTION: r"(?P<about>(?:what|when|where|who|which|how|am|do|is)\b.+?)",
    },
    "ja": {
        Wish.FORGET_ALL: rf"(?:私のことは?を?)?(?:全部|すべて|全て){_JA_FORGET}",
        Wish.FORGET: rf"(?:{_JA_LAST}[はを]?、?)?{_JA_FORGET}"
        rf"|{_X}{_JA_ABOUT}[はを]?、?{_JA_FORGET}",
        # This also begins "I left my umbrella, and".
        Wish.FORGET_IF_KNOWN: rf"{_X}(?:[はを]|って)?、?{_JA_FORGET}",
        Wish.RECALL_ALL: rf"(?:{_JA_ME})?(?:何|なに)[をか]{_JA_KNOW}|{_JA_ME}{_JA_KNOW}"
        rf"|{_JA_ME}(?:何|なに)[をか]知ってい?(?:る|ます)[のか]?",
        Wish.RECALL: rf"{_X}(?:{_JA_ABOUT})?[はを]?、?(?:何[をか])?{_JA_KNOW}",
        Wish.REMEMBER: rf"(?:{_JA_LAST}[はを]?、?)?{_JA_REMEMBER}"
        rf"|{_JA_REMEMBER}[、,。: ] ?{_X}"
        rf"|{_X}(?:(?:という|っていう)?ことを?|って|と|を)?[、,。]? ?{_JA_REMEMBER}",
        Wish.YES: "(?:はい|うん|ええ|そう)[、,]?"
        "(?:(?:そう|いい)?(?:です|だ?よ)?|お願い(?:します)?|消して(?:ください)?)",
        Wish.NO: "(?:いいえ|ううん|いや)?、?(?:違う|ちがう|違います)よ?|いいえ|ううん",
        Wish.QUESTION: r"(?P<about>.*(?:何|なに|なん|どこ|いつ|誰|だれ).*?|.+は)",
    },
    "zh": {
        Wish.FORGET_ALL: rf"{_ZH_FORGET}(?:关于我的)?(?:一切|所有的?事情?|全部)吧?",
        Wish.FORGET: rf"{_ZH_FORGET}{_ZH_LAST}吧?|忘掉吧?|把?{_ZH_LAST}{_ZH_FORGET}吧?"
        rf"|把{_X}(?:的事情?)?{_ZH_FORGET}吧?|忘掉(?:关于)?{_X}(?:的事情?|这件事)?吧?",
        # These two also mean "I forgot".
        Wish.FORGET_IF_KNOWN: rf"忘[记記](?!了){_X}吧?|忘了{_X}吧",
        Wish.RECALL_ALL: r"(?:关于我,?你)?[还都]?(?:[记記][得住]了?|知道)"
        r"(?:关于)?我?的?(?:些?什[么麼]|哪些)事?情?",
        Wish.RECALL: rf"[还還]?[记記]得{_X}[吗嗎]|[记記]不[记記]得{_X}",
        Wish.REMEMBER: rf"[记記]住{_ZH_LAST}?"
        rf"|[记記](?:住|一下|下来)(?![了吗嗎])[,:。]? ?{_X}"
        rf"|{_X}[,。] ?{_ZH_LEAD}[记記]住[哦啊]?"
        rf"|[别別]忘了,?(?P<about>我.+?)",
        Wish.YES: "(?:是的?|对的?|嗯|没错|好的?|[确確][定认認])啊?"
        "(?:,?(?:[确確]定|[删刪][除掉]?吧?))?",
        Wish.NO: "不是的?|不对|没有|不[要用]?了?",
        Wish.QUESTION: r"(?P<about>.*(?:什[么麼]|哪|[谁誰]|多少|[几幾]|[吗嗎]).*?)",
    },
}
_FRAMES = {"en": (_LEAD, _TAIL), "ja": (_JA_LEAD, ""), "zh": (_ZH_LEAD, "")}
_PATTERNS = [
    (language, wish, regex.compile(f"(?i){lead}(?:{phrase}){tail}[.!?。 ]*"))
    for language, (lead, tail) in _FRAMES.items()
    for wish, phrase in _PHRASES[language].items()
]
# Any language's command outranks another's guess at a question.
_PATTERNS.sort(key=lambda entry: entry[1] is Wish.QUESTION)
# Full-width forms, one for one, so that a fact can be cut from the text as it came.
_NARROW = {code + 0xFEE0: code for code in range(ord("!"), ord("~"))} | {
    ord("’"): ord("'")
}
_ASKS = regex.compile(rf"(?i)(?!.*{_POLITELY}).*(?<!, ok|, okay)\?")


def recognise(text: str) -> Request | None:
    """Return the request that a whole utterance is."""
    if len(text := one_line(text)) > MAX_CHARACTERS:
        return None
    plain = text.translate(_NARROW)
    for language, wish, pattern in _PATTERNS:
        if match := pattern.fullmatch(plain):
            named = match.groupdict().get("about")
            about = text[slice(*match.span("about"))] if named else ""
            # "Remember that film?" asks; it does not tell.
            if wish is Wish.REMEMBER and language == "en" and _ASKS.fullmatch(plain):
                return Request(Wish.RECALL, about, language) if about else None
            return Request(wish, about, language)
    return None
