"""What a text's letters say about its language."""

from collections.abc import Sequence

import regex

# Each script's languages, the likeliest first. All others count as Latin.
_LANGUAGES = {
    "Han": ("zh", "ja"),
    "Hangul": ("ko",),
    "Cyrillic": ("ru", "uk", "bg", "sr", "be", "kk", "mk", "mn", "tg", "tt", "ba"),
    "Arabic": ("ar", "fa", "ur", "ps", "sd"),
    "Devanagari": ("hi", "mr", "ne", "sa"),
    "Greek": ("el",),
    "Hebrew": ("he", "yi"),
    "Thai": ("th",),
}
# Chinese and Japanese have no spaces: each sign, punctuation too, counts as a word.
_WORDS = {
    "Latin": regex.compile(r"\p{Latin}+"),
    **{
        script: regex.compile(rf"\p{{{script}}}[\p{{{script}}}\p{{M}}]+")
        for script in _LANGUAGES
    },
    "Han": regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}、。\uff01\uff0c\uff1f]"),
    "Hangul": regex.compile(r"\p{Hangul}"),
}
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HAN = regex.compile(r"\p{Han}")
# Fewer Latin words than this are a name or a loan, not a change of language.
MIN_WORDS_TO_SWITCH = 4


class ReplyLanguage:
    """Follows the language of a reply, and changes only on clear evidence."""

    def __init__(self, requested: str) -> None:
        self._requested = self._current = requested
        self._has_begun = False

    def of(self, phrase: str) -> str:
        """Return the language in which to say the next phrase."""
        counts = _count_words(phrase)
        script = _script_of(self._current)
        leader = max(counts, key=lambda each: (counts[each], each != "Latin"))
        if counts[leader] and not self._stays(script, counts):
            script = leader
        preferred = [self._current, self._requested]
        if script == "Han":
            self._current = chinese_or_japanese(phrase, preferred)
        else:
            known = (code for code in preferred if _script_of(code) == script)
            self._current = next(known, _LANGUAGES.get(script, ("en",))[0])
        self._has_begun = self._has_begun or counts[leader] > 0
        return self._current

    def _stays(self, script: str, counts: dict[str, int]) -> bool:
        """Latin words turn up in every language, so they alone prove little."""
        if script == "Latin":
            return False
        others = sum(counts.values()) - counts["Latin"]
        if others:
            return counts[script] * 2 >= others
        return self._has_begun and counts["Latin"] < MIN_WORDS_TO_SWITCH


def chinese_or_japanese(text: str, preferred: Sequence[str]) -> str:
    """Tell the two apart by signs that only one uses, or else by preference."""
    signs = _HAN.findall(text)
    chinese = sum(_is_in(s, "gb2312") and not _is_in(s, "cp932") for s in signs)
    japanese = len(_KANA.findall(text)) + sum(
        _is_in(s, "cp932") and not (_is_in(s, "gb2312") or _is_in(s, "big5"))
        for s in signs
    )
    if chinese != japanese:
        return "zh" if chinese > japanese else "ja"
    return next((code for code in preferred if code in _LANGUAGES["Han"]), "zh")


def fits_languages(text: str, languages: Sequence[str]) -> bool:
    """Whether a text is in a script that one of the languages is written in."""
    counts = _count_words(text)
    scripts = {_script_of(code) for code in languages}
    if _KANA.search(text):
        return "ja" in languages
    return not any(counts.values()) or any(counts[script] for script in scripts)


def _count_words(text: str) -> dict[str, int]:
    return {script: len(words.findall(text)) for script, words in _WORDS.items()}


def _script_of(language: str) -> str:
    return next(
        (script for script, codes in _LANGUAGES.items() if language in codes), "Latin"
    )


def _is_in(sign: str, character_set: str) -> bool:
    return bool(sign.encode(character_set, "ignore"))
