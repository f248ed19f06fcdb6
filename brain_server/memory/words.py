"""Text as search terms: stems for spaced scripts, pairs for Chinese and Japanese."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import regex
import snowballstemmer
from opencc import OpenCC

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
_RUN = regex.compile(
    rf"([{_UNSPACED}]+)|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+", regex.V1
)
_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"\p{Hiragana}")
_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_SENTENCE_END = regex.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_MAX_WORD_CHARACTERS = 40
_SIMPLIFIED = OpenCC("t2s")

_FILLERS = frozenset(
    """a about am an and any anymore are as at be been being but by can could d did
    didn do does doesn doing don done for from had has have having he her him his how
    i if in into is isn it its ll m may me might my no not of on or our re s she should
    so some t than that the their them then there these they this those to us ve was
    wasn we were what when where which who whom whose why will with would you
    your""".split()  # noqa: SIM905 - easier to read
)
# As folded: 仆 is 僕.
_UNSPACED_FILLERS = regex.compile(
    "为什么|什么|怎么|哪里|哪儿|多少|[我你他她它]们?|[的了吗呢吧啊是在和很哪谁]"
    "|わたし|[私仆俺何]|です|ます|でした|ました|って|という|なん|どこ|いつ|だれ"
)
# The stemmer knows only regular endings.
_IRREGULAR = {
    form: forms.split("/")[0]
    for forms in """allergic/allergy/allergies
    become/became begin/began/begun break/broke/broken bring/brought
    build/built buy/bought catch/caught child/children/kid/kids choose/chose/chosen
    color/colour/colours come/came draw/drew/drawn drink/drank/drunk
    drive/drove/driven eat/ate/eaten fall/fell/fallen
    favorite/favourite/favourites/fave/fav feel/felt find/found fly/flew/flown
    foot/feet forget/forgot/forgotten get/got/gotten give/gave/given go/went/gone/goes
    grow/grew/grown hear/heard hide/hid/hidden hold/held keep/kept know/knew/known
    lead/led learn/learnt lose/lost make/made man/men meet/met mother/mom/mum
    father/dad pay/paid ride/rode/ridden run/ran say/said see/saw/seen sell/sold
    send/sent sing/sang/sung sit/sat sleep/slept speak/spoke/spoken spend/spent
    steal/stole/stolen swim/swam take/took/taken teach/taught tell/told think/thought
    throw/threw/thrown tooth/teeth wear/wore/worn win/won woman/women
    write/wrote/written""".split()  # noqa: SIM905 - easier to read
    for form in forms.split("/")[1:]
}


def storable(text: str) -> str:
    """Return text without NULs or halves of surrogate pairs, which spoil requests."""
    return text.encode(errors="replace").decode().replace("\0", " ")


def one_line(text: str) -> str:
    """Return text with each run of white space as one space."""
    return " ".join(text.split())


def fold(text: str) -> str:
    """Return text without regard to case, width, accents or traditional forms."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).replace("’", "'")
    plain = unicodedata.normalize("NFC", plain).casefold()
    return str(_SIMPLIFIED.convert(plain)) if _HAN.search(plain) else plain


def sentences(text: str) -> list[str]:
    """Split text after each full stop, exclamation or question."""
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def terms(text: str) -> list[str]:
    """Return the distinct terms. Each is letters and digits, so never query syntax."""
    return list(dict.fromkeys(_terms(fold(text))))


@lru_cache(maxsize=16_384)
def term_set(text: str) -> frozenset[str]:
    """Return the terms of a short text that is compared often."""
    return frozenset(terms(text))


def _terms(folded: str) -> Iterator[str]:
    for run in _RUN.finditer(folded):
        if not run[1]:
            if run[0] not in _FILLERS:
                yield _stem(run[0][:_MAX_WORD_CHARACTERS])
            continue
        for part in _UNSPACED_FILLERS.split(run[0]):
            yield from _HAN.findall(part)
            for first, second in pairwise(part):
                # Where hiragana meets another script, a word meets its grammar.
                if bool(_KANA.match(first)) == bool(_KANA.match(second)):
                    yield first + second


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(_IRREGULAR.get(word, word)))
