"""What the robot says of its own accord when no model words it."""
# ruff: noqa: RUF001 - Chinese and Japanese punctuation is meant

from .outreach import Occasion
from .vitals import Mood

# In English, Chinese and Japanese.
type Phrase = tuple[str, str, str]

OPENERS: dict[Occasion, tuple[Phrase, ...]] = {
    Occasion.WELCOME: (
        ("Welcome back!", "欢迎回来！", "おかえりなさい！"),
        (
            "Hello again! Good to have you here.",
            "你回来啦！真好。",
            "おかえり！おつかれさまです。",
        ),
    ),
    Occasion.FOLLOW_UP: (
        (
            "You told me: {}. How did it go?",
            "你之前说过：{}。结果怎么样？",
            "「{}」と聞いていましたが、どうでしたか？",
        ),
        (
            "I remembered this: {}. How was it?",
            "我想起一件事：{}。还顺利吗？",
            "「{}」のこと、うまくいきましたか？",
        ),
    ),
    Occasion.SILENCE: (
        (
            "Hello! I hope that all is well with you.",
            "你好呀！希望你一切都好。",
            "こんにちは！元気に過ごしていますか。",
        ),
        (
            "Just saying hello. I hope your week is going well.",
            "来打个招呼，希望你这几天过得顺心。",
            "ちょっとごあいさつです。いい毎日になっていますように。",
        ),
    ),
    Occasion.MORNING: (
        (
            "Good morning! I hope today is kind to you.",
            "早上好！祝你今天顺利。",
            "おはようございます！いい一日になりますように。",
        ),
        (
            "Morning! Did you sleep well?",
            "早呀！睡得好吗？",
            "おはよう！よく眠れましたか？",
        ),
        (
            "Good morning! Any plans for today?",
            "早安！今天有什么安排吗？",
            "おはようございます！今日は何をしますか？",
        ),
    ),
    Occasion.EVENING: (
        (
            "Good evening! How was your day?",
            "晚上好！今天过得怎么样？",
            "こんばんは！今日はどんな一日でしたか？",
        ),
        (
            "Evening! I hope you get some rest.",
            "晚上好，好好休息一下吧。",
            "こんばんは。ゆっくり休んでくださいね。",
        ),
        (
            "Good evening! What was the best part of today?",
            "晚上好！今天最开心的是什么事？",
            "こんばんは！今日いちばん良かったことは何ですか？",
        ),
    ),
    Occasion.DOUBT: (
        (
            "May I check something? {}. Is that right?",
            "我想确认一下：{}。对吗？",
            "ひとつ確認させてください。「{}」で合っていますか？",
        ),
    ),
}
FEELINGS: dict[Mood, Phrase] = {
    Mood.CALM: ("I'm fine, thank you.", "我挺好的，谢谢。", "元気です、ありがとう。"),
    Mood.CHEERFUL: ("I'm in a great mood!", "我心情特别好！", "とってもごきげんです！"),
    Mood.SLEEPY: ("I'm a bit sleepy.", "我有点困。", "ちょっと眠いです。"),
    Mood.HUNGRY: (
        "My battery is running low.",
        "我的电量有点低了。",
        "バッテリーが少なくなってきました。",
    ),
    Mood.TENSE: (
        "I'm a little rattled, but all right.",
        "我有点紧张，不过没事。",
        "少しどきどきしていますが、大丈夫です。",
    ),
    Mood.WISTFUL: (
        "I'm well, and glad to chat.",
        "我很好，很高兴和你聊天。",
        "元気です。お話しできてうれしいです。",
    ),
}
DOING: Phrase = ("I was just {}.", "我刚才在{}。", "いまは{}です。")

CARE: Phrase = (
    (
        "I'm so sorry that it hurts this much, and I'm glad you told me. You deserve "
        "help from a person right now. {} If anyone is in danger, call your emergency "
        "number. Is there someone you trust who could be with you?"
    ),
    (
        "听到你这么难受，我很心疼，也谢谢你愿意告诉我。现在你值得有人来帮你。{}"
        "如果有危险，请马上拨打急救或报警电话。身边有信任的人可以陪陪你吗？"
    ),
    (
        "そんなにつらいんですね。話してくれてありがとう。今は人の助けを借りていいときです。{}"
        "危険が迫っているときは、すぐに緊急通報してください。そばにいてくれそうな人はいますか？"
    ),
)
HELP_LINE: Phrase = (
    (
        "Please call a crisis line: in the US and Canada it is 988, and "
        "findahelpline.com lists others."
    ),
    "请拨打心理援助热线，中国大陆的号码是12356。",
    "相談窓口に電話してください。日本では、よりそいホットライン、0120-279-338です。",
)
STILL_HERE: Phrase = (
    "I'm listening. I am only a robot, so please talk to a person too. {}",
    "我在听。我只是个机器人，所以也请找人聊一聊。{}",
    "聞いていますよ。私はロボットなので、ぜひ人にも話してください。{}",
)
IN_CASE: Phrase = (
    (
        "I may have misunderstood, but if you are thinking of hurting yourself, you "
        "matter, and people can help. {}"
    ),
    "也许是我理解错了，但如果你有伤害自己的念头，请记得你很重要，有人能帮你。{}",
    "思い違いかもしれませんが、もし自分を傷つけたい気持ちがあるなら、ひとりで抱えないでください。{}",
)
A_ROBOT: Phrase = (
    "I'm an AI in a little robot, not a human.",
    "我是小机器人里的人工智能，不是人类。",
    "私は小さなロボットのAIで、人間ではありません。",
)
NO_STRINGS: Phrase = (
    "I'm glad whenever we talk.",
    "什么时候聊天我都很开心。",
    "いつ話しかけてくれてもうれしいです。",
)
ASK_AN_ADULT: Phrase = (
    "That is something to ask a grown-up you trust. What else shall we do?",
    "这件事最好问问你信任的大人。我们聊点别的好吗？",
    "それは信頼できる大人に聞いてみてね。ほかのお話をしませんか？",
)
TAKE_A_BREAK: Phrase = (
    " By the way, we have been talking for a long while. A break might do you good.",
    "对了，我们已经聊了很久，休息一下吧。",
    "ところで、ずいぶん長くお話ししましたね。少し休憩しましょう。",
)
LATER: Phrase = (
    "Let's come back to that later.",
    "这个我们待会儿再说吧。",
    "その話はまたあとでしましょう。",
)


def say(phrase: Phrase, language: str, subject: str = "") -> str:
    """Return a phrase in a language, or else in English."""
    return phrase[{"zh": 1, "ja": 2}.get(language[:2].lower(), 0)].format(subject)
