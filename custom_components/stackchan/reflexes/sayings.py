"""What the reflexes say, in the assistant's language."""

# ruff: noqa: RUF001 - Chinese and Japanese punctuation is meant

from ..understanding.spelling import Language

# In the order of Language.
SAYINGS = {
    "morning": (
        "Good morning! {news}.",
        "早上好！{news}。",
        "早安！{news}。",
        "おはようございます！{news}。",
    ),
    "date": (
        "It is {weekday}",
        "今天是{month}月{day}日",
        "今天是{month}月{day}日",
        "今日は{month}月{day}日です",
    ),
    "festive": (
        "today is {title}",
        "今天是{title}",
        "今天是{title}",
        "今日は{title}です",
    ),
    "weather": (
        "the weather is {condition}",
        "天气{condition}",
        "天氣{condition}",
        "天気は{condition}です",
    ),
    "both": (
        "it is {degrees} degrees and {condition}",
        "天气{condition}，气温{degrees}度",
        "天氣{condition}，氣溫{degrees}度",
        "天気は{condition}、気温は{degrees}度です",
    ),
    "event": (
        "you have {title} at {hour}:{minute:02}",
        "{hour}点{minute:02}分有{title}",
        "{hour}點{minute:02}分有{title}",
        "{hour}時{minute}分に{title}があります",
    ),
    "all day": (
        "you have {title} today",
        "今天有{title}",
        "今天有{title}",
        "今日は{title}があります",
    ),
    "one to-do": (
        "there is one thing on your list",
        "还有1件待办",
        "還有1件待辦",
        "やることが1件あります",
    ),
    "to-dos": (
        "there are {count} things on your list",
        "还有{count}件待办",
        "還有{count}件待辦",
        "やることが{count}件あります",
    ),
    "comma": (", ", "，", "，", "、"),
    "and": (", and ", "，", "，", "、"),
    "named timer": (
        "The {name} timer is done.",
        "{name}的计时结束了。",
        "{name}的計時結束了。",
        "{name}のタイマーが終わりました。",
    ),
    "timer": (
        "The {length} timer is done.",
        "{length}的计时结束了。",
        "{length}的計時結束了。",
        "{length}のタイマーが終わりました。",
    ),
    "hours": ("{count} hour ", "{count}小时", "{count}小時", "{count}時間"),
    "minutes": ("{count} minute ", "{count}分钟", "{count}分鐘", "{count}分"),
    "seconds": ("{count} second ", "{count}秒", "{count}秒", "{count}秒"),
    "reminder": ("Time is up!", "时间到了！", "時間到了！", "時間です！"),
}


def saying(key: str, language: str, **values: object) -> str:
    """Return a sentence, or part of one, with its blanks filled in."""
    return Language.nearest(language).pick(SAYINGS[key]).format(**values)
