"""Removing from a stream of text all that is not meant to be said aloud."""

from ..asides import BROKEN_TAG, DIRECTIONS, EMOJI, TAG, WORKINGS
from ..text_filter import Decided, TextFilter, rule, until

_LINE_START = r"(?<=\n[ \t>]*)"

_RULES = (
    *WORKINGS,
    TAG,
    BROKEN_TAG,
    rule(r"```|~~~", "\n", lambda fence: until(fence[0])),
    # Tags: <b>, [mood: happy]
    rule(r"</?[A-Za-z][\w-]{0,30}(?:[ :=][^<>\n]{0,200}[\"'/])?>", " "),
    rule(r"\[[a-z_]{1,20}[:=][^\]\n]{1,40}\](?=[^(])", " "),
    # Links: the label, or else the site
    rule(r"\]\((?:[^()\n]|\([^()\n]{0,80}\)){0,500}\)"),
    rule(
        r"https?://(?:www\.)?([A-Za-z0-9.-]{1,200}?)(?:[/?#:][!-~]{0,500}?)?"
        r"(?=[.,;:!?)\]>*\"']{0,4}[^!-~])",
        r"\1",
    ),
    # Rulers, headings, bullets, quotations and tables
    rule(rf"{_LINE_START}[-=_*|:][-=_*|: ]{{2,200}}(?=[\r\n])"),
    rule(rf"{_LINE_START}(?:#{{1,6}}|[-+*•>|]) "),
    rule(r"\|", ","),
    # Arithmetic, before the other asterisks go
    rule(r"(?<=[\w)] )\*(?= [\w(-])|(?<=\d)\*(?=\d)", "\N{MULTIPLICATION SIGN}"),
    rule(r"(?<=\d)\*\*(?=\d)", "^"),
    *DIRECTIONS,
    # Emphasis, emoji and what has no sound
    rule(r"(?<=[^\W_])_(?=[^\W_])", " "),
    rule(r"~~|[*_`\[\]\ufe0f\u20e3]"),
    EMOJI,
    rule(r"(?!\n)[\p{Cc}\p{Cs}]", " "),
)


class MarkupFilter:
    """Gives the same speech however its text is chunked."""

    def __init__(self) -> None:
        self._filter = TextFilter(_RULES)

    def push(self, text: str) -> str:
        """Return the text that is now known to be speech."""
        return _spoken(self._filter.push(text))

    def finish(self) -> str:
        """Return what was held back. A passage that never closed stays hidden."""
        return _spoken(self._filter.finish())


def _spoken(decided: Decided) -> str:
    return "".join(
        piece if isinstance(piece, str) else piece[1].expand(piece[0].replacement)
        for piece in decided
    )
