"""What memory says without a model."""

_LANGUAGES = ("en", "zh", "ja")

type Saying = tuple[str, str, str]

REMEMBERED = ("Okay, I'll remember that.", "好的，我记住了。", "はい、覚えておきます。")
FORGOTTEN = ("Okay, I've forgotten it.", "好的，我已经忘掉了。", "はい、忘れました。")
CONFIRMED = ("Good, now I know.", "好的，我知道了。", "わかりました。")
NOTHING = (
    "I don't have anything like that in my memory.",
    "我的记忆里没有这件事。",
    "それについては何も覚えていません。",
)
WHAT = (
    "What should I remember? Say: remember that, and then the thing.",
    "要记住什么呢？请说“记住”，再说内容。",
    "何を覚えましょうか。内容のあとに「覚えて」と言ってください。",
)
YOU_SAID = ("You told me: {text}.", "你告诉过我：{text}。", "「{text}」と聞きました。")
THEY_SAID = (
    "{person} told me: {text}.",
    "{person}告诉过我：{text}。",
    "{person}さんから「{text}」と聞きました。",
)
MORE = (
    "The rest is in my memory list in Home Assistant.",
    "其余的在 Home Assistant 的记忆列表里。",
    "残りは Home Assistant の記憶リストにあります。",
)
TOO_MUCH = (
    "That is a lot to forget. Please do it in my memory list in Home Assistant.",
    "要忘掉的太多了，请在 Home Assistant 的记忆列表里删除。",
    "忘れることが多すぎます。Home Assistant の記憶リストで削除してください。",
)
ARE_YOU_SURE = (
    "That would erase {count} of our exchanges for good. Shall I, yes or no?",
    "这会永久删除我们的{count}段对话。确定要删除吗？",
    "{count}件のやりとりが消えて、元に戻せません。消してもいいですか？",
)
KEPT = (
    "Okay, I've erased nothing.",
    "好的，什么都没删。",
    "はい、何も消していません。",
)
TOO_LONG = (
    "That is too long to remember. Please say it in one sentence.",
    "太长了，我记不住。请用一句话告诉我。",
    "長すぎて覚えられません。一文で言ってください。",
)
FULL = (
    "My memory list is full. Please delete something from it in Home Assistant.",
    "我的记忆列表满了，请在 Home Assistant 里删除一些。",
    "記憶リストがいっぱいです。Home Assistant でいくつか削除してください。",
)
GUEST = (
    "While we have a guest, I keep my memory closed.",
    "有客人在的时候，我不使用记忆。",
    "お客さんがいる間は、記憶を使いません。",
)
BROKEN = (
    "Sorry, that didn't work: I can't write to my memory. The brain's log says why.",
    "抱歉，没有成功，我现在无法写入记忆。原因在大脑的日志里。",
    "ごめんなさい、記憶に書き込めませんでした。理由はブレインのログにあります。",
)


def say(saying: Saying, language: str, **fields: str) -> str:
    """Return a saying in one language."""
    return saying[_LANGUAGES.index(language)].format(**fields)
