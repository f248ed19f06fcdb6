"""The start of a reply, by the voice's own rules for where a sentence ends."""

from ..speech.phrases import Break, PhraseSplitter

_MAX_CHARACTERS = 400


def first_sentence(text: str) -> str:
    """Return the first sentence of a text, as plain words."""
    splitter, sentence = PhraseSplitter("en"), ""
    for phrase in (*splitter.feed(text[:_MAX_CHARACTERS]), *splitter.finish()):
        # Chinese and Japanese clauses follow each other without a space.
        sentence += f" {phrase.text}" if sentence[-1:].isascii() else phrase.text
        if phrase.end is Break.SENTENCE:
            break
    return sentence.strip()
