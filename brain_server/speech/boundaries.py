"""Where to cut a phrase that has run on without punctuation."""

from functools import cache

import budoux
import regex

MIN_WORDS = 3
# In Chinese and Japanese, this many signs take about as long to write as a word.
SIGNS_PER_WORD = 1.5

# English words that open a group of words, so that a breath fits before them.
_OPENS = (
    "about|above|across|after|against|and|are|around|as|at|because|before|behind|below"
    "|between|but|by|can|could|during|for|from|had|has|have|if|in|inside|into|is|might"
    "|near|on|or|outside|should|since|so|than|that|through|to|under|unless|until|was"
    "|were|when|where|which|while|who|will|with|without|would"
)
_LEANS_ON_NEXT = regex.compile(
    rf"(?i){_OPENS}|an?|the|of|my|your|our|their|his|its|i|you|we|they|be|not|very|going|.*['\u2019]s"
)
_OPENER = regex.compile(_OPENS)
_NAME_OR_NUMBER = regex.compile(r"\p{Lu}|.*\d")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# Particles, and the parts of a number with its unit, stay with what is before them.
_INSEPARABLE = regex.compile(
    r".[的地得了着著过過吗嗎呢吧啊们們]|[\d零一二两兩三四五六七八九十百千万萬点點第].|.\W"
    r"|[!-~]{2}|[おご把被给給从從在对對和很不]."
)
# BudouX reads this many signs after a place to judge it.
_LOOKAHEAD = 3
# What begins in hiragana mostly completes the word before, so it is a last resort.
_HIRAGANA = regex.compile(r"\p{Hiragana}")
OVERDUE_SIGNS = 24


def find_boundary(text: str, wanted_words: int) -> int | None:
    """Return where to cut a text that has about `wanted_words` or more, if anywhere."""
    if _UNSPACED.match(text[-1]):
        signs = len(_UNSPACED.findall(text))
        if signs >= (wanted_words + 1) * SIGNS_PER_WORD:
            return _between_signs(text, overdue=signs >= OVERDUE_SIGNS)
    elif text[-1].isspace():
        return _between_words(text, wanted_words)
    return None


def _between_words(text: str, wanted: int) -> int | None:
    """Wait one word longer for a good place before taking a fair one."""
    found = list(regex.finditer(r"\S+", text))
    if len(found) < wanted:
        return None
    words = [match[0] for match in found]
    places = [
        count
        for count in range(len(words), max(MIN_WORDS, wanted // 2) - 1, -1)
        if words[count - 1][-1].isalnum()
        and not _LEANS_ON_NEXT.fullmatch(words[count - 1])
    ]
    good = [n for n in places if n < len(words) and _OPENER.fullmatch(words[n])]
    fair = [n for n in places if not _NAME_OR_NUMBER.match(words[n - 1])]
    if choices := good or (fair if len(words) > wanted else []):
        return int(found[choices[0] - 1].end())
    return None


def _between_signs(text: str, *, overdue: bool) -> int | None:
    # Only the end is parsed, as this runs again for each sign.
    end, parser = len(text), _parser(japanese=bool(_KANA.search(text)))
    for chunk in reversed(parser.parse(text[-OVERDUE_SIGNS:])[1:]):
        end -= len(chunk)
        if (
            MIN_WORDS < end <= len(text) - _LOOKAHEAD
            and not _INSEPARABLE.match(text, end - 1)
            and (overdue or not _HIRAGANA.match(chunk))
        ):
            return end
    return None


@cache
def _parser(*, japanese: bool) -> budoux.Parser:
    if japanese:
        return budoux.load_default_japanese_parser()
    return budoux.load_default_simplified_chinese_parser()
