"""The few things that the brain says without a model."""

_NO_MODEL = {
    "en": "I can hear you, but I have no language model yet. To connect one, open "
    "the brain's options in Home Assistant, or add a chat entry to its config file.",
    "zh": "我听得到你，不过还没有连接语言模型。"  # noqa: RUF001
    "请在大脑的选项里选择一个模型，或者把它写进配置文件。",  # noqa: RUF001
    "ja": "聞こえていますが、言語モデルがまだつながっていません。"
    "ブレインのオプションでモデルを選ぶか、設定ファイルに追加してください。",
}
_APOLOGY = {
    "en": "Sorry, I can't answer right now. Please try again.",
    "zh": "抱歉，我现在回答不了，请再试一次。",  # noqa: RUF001
    "ja": "ごめんなさい、今は答えられません。もう一度お願いします。",
}


def how_to_connect(language: str) -> str:
    """Return the built-in responder's answer to everything."""
    return _pick(_NO_MODEL, language)


def apology(language: str) -> str:
    """Return what to say when no engine answers."""
    return _pick(_APOLOGY, language)


def _pick(sayings: dict[str, str], language: str) -> str:
    return sayings.get(language[:2].lower(), sayings["en"])
