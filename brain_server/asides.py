"""What a model writes besides its words, for neither the voice nor the screen."""

import regex

from .text_filter import EndTest, rule, until

_HIDDEN_TAGS = (
    "think|thinking|thought|reasoning|tool_calls?|tool_use|tool_response"
    "|function|function_calls?"
)
# The face that goes with each known stage direction.
ACTED_FACES = {
    **dict.fromkeys(("laugh", "chuckle", "giggle", "smile", "grin", "wink"), "happy"),
    **dict.fromkeys(("微笑", "笑", "nod", "点头", "うなずく"), "happy"),
    **dict.fromkeys(("sigh", "叹气", "ため息"), "sad"),
    **dict.fromkeys(("yawn", "whisper"), "idle"),
    "shrug": "thinking",
    "gasp": "surprised",
    "blush": "embarrassed",
}
_ACTS = "|".join(ACTED_FACES)
_EMOJI = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f"
_TAG_OPENING = r"(?i)\[\[? {0,3}(?=(?:ch|channel|set_?mode|set_?led) ?[:\uff1a=])"


def _until_json_ends(_opening: regex.Match[str]) -> EndTest:
    depth, quoted, escaped = 1, False, False

    def ended(character: str) -> bool:
        nonlocal depth, quoted, escaped
        if character == '"' and not escaped:
            quoted = not quoted
        elif not quoted:
            depth += (character in "{[") - (character in "}]")
        escaped = character == "\\" and not escaped
        return depth == 0

    return ended


# Reasoning, and tool calls written into the text.
WORKINGS = (
    rule(
        rf"(?i)<({_HIDDEN_TAGS})(?:[ =][^<>]{{0,200}})?(?<!/)>",
        " ",
        lambda tag: until(f"</{tag[1].lower()}>"),
    ),
    rule(rf"(?i)</(?:{_HIDDEN_TAGS})>|<(?:{_HIDDEN_TAGS}) ?/>", " "),
    rule(r"</?[a-z_]{3,20}(?=\n)"),  # cut off by the end of the text
    rule(
        r"<\|channel\|>(?:analysis|commentary)",
        " ",
        lambda _: until("<|end|>", "<|call|>"),
    ),
    rule(r"<\|channel\|>final|<\|start\|>assistant"),
    rule(r"<\|\w{1,30}\|>", " "),
    rule(r'\{(?=\s{0,40}")|\[(?=\s{0,40}\{\s{0,40}")', " ", _until_json_ends),
    rule(r"```(?:json|tool)", "\n", lambda _: until("```")),
    rule(r"\[TOOL_CALLS\][\w-]{0,64}(?:\[ARGS\]|(?=\[[^A]|[^\w\[-]))", " "),
    rule(r"\[\w{1,64}\((?=\)\]|\w{1,40}=)", " ", lambda _: until(")]")),
)
# The model's choice for the body, which ends with its line if it is never closed.
TAG = rule(
    rf"{_TAG_OPENING}(?P<body>[^\]\n]{{0,300}})(?:\]\]|\](?=[^\]])|(?=\n))",
    " ",
)
BROKEN_TAG = rule(
    rf"{_TAG_OPENING}[^\]\n]{{301}}|\[\[[a-z]{{0,7}}(?=\n)",
    " ",
    lambda _: until("]]", "\n"),
)
# Stage directions: a known one anywhere, or any verb between sentences.
DIRECTIONS = (
    rule(rf"(?i)(?<!\*)\*(?P<act>{_ACTS})(?:s|es|ing)?(?: [^*\n]{{1,60}})?\*", " "),
    rule(
        r"(?<=\n|[.!?] )\*[a-z]{3,15}(?:s|ing)(?: [^*\n]{1,60})?\*"
        r"(?= ?[\p{Lu}\r\n])",
        " ",
    ),
)
EMOJI = rule(rf"[{_EMOJI}]|(?<=[{_EMOJI}])[\u200d\u20e3]|[\U000e0020-\U000e007f]", " ")
