"""The few things that the brain says without a model."""

_NO_MODEL = {
    "en": "I can hear you, but I have no language model yet. To connect one, add a "
    "chat entry to the brain's config file and restart it. The manual shows how.",
    "zh": "我听得到你，不过还没有连接语言模型。"  # noqa: RUF001
    "请按照手册，在大脑的配置文件里添加一个对话模型，然后重启。",  # noqa: RUF001
    "ja": "聞こえていますが、言語モデルがまだつながっていません。"
    "説明書を見て、ブレインの設定ファイルにチャットの項目を追加し、再起動してください。",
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
