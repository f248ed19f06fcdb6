"""What is said without a model, in the language that was spoken.

Home Assistant's translations follow the user interface, which may be another.
"""

from collections.abc import Iterable

from .spelling import Language

# English, Simplified Chinese, Traditional Chinese, Japanese: the order of Language.
REPLIES = {
    "voice": (
        "Okay, I can talk.",
        "好的，我可以说话了。",
        "好的，我可以說話了。",
        "はい、声を出します。",
    ),
    "quiet": (
        "Okay, I'll speak softly.",
        "好的，我小声说。",
        "好的，我小聲說。",
        "はい、小声で話します。",
    ),
    "silent": (
        "Okay, I'll stay silent.",
        "好的，我不出声了。",
        "好的，我不出聲了。",
        "はい、静かにします。",
    ),
    "off": (
        "Okay, I'm off.",
        "好的，我休息了。",
        "好的，我休息了。",
        "はい、お休みします。",
    ),
    "auto": (
        "Okay, automatic mode.",
        "好的，自动模式。",
        "好的，自動模式。",
        "はい、自動モードにします。",
    ),
    "led on": (
        "My lights are allowed on.",
        "我可以亮灯了。",
        "我可以亮燈了。",
        "ライトをオンにしました。",
    ),
    "led off": (
        "My lights are off.",
        "我的灯关了。",
        "我的燈關了。",
        "ライトを消しました。",
    ),
    "led auto": (
        "My lights are automatic.",
        "我的灯改成自动了。",
        "我的燈改成自動了。",
        "ライトを自動にしました。",
    ),
    "status": (
        "Mode: {mode}. Lights: {led}.",
        "模式：{mode}。灯光：{led}。",
        "模式：{mode}。燈光：{led}。",
        "モードは{mode}、ライトは{led}です。",
    ),
    "battery": (
        " Battery: {percent}%.",
        "电量：{percent}%。",
        "電量：{percent}%。",
        "バッテリーは{percent}%です。",
    ),
    "listen": (
        "I'm listening. Take your time.",
        "我在听，慢慢说。",
        "我在聽，慢慢說。",
        "聞いています。ゆっくりどうぞ。",
    ),
    "needs brain": (
        "I need my brain server to listen for long.",
        "长时间聆听需要大脑服务器。",
        "長時間聆聽需要大腦伺服器。",
        "長く聞くには、ブレインサーバーが必要です。",
    ),
    "demo": ("Watch this!", "看我的！", "看我的！", "見ててね！"),
    "see": ("I see someone.", "我看到有人。", "我看到有人。", "誰かが見えます。"),
    "see names": (
        "I see {names}.",
        "我看到了{names}。",
        "我看到了{names}。",
        "{names}が見えます。",
    ),
    "see nobody": (
        "I see nobody.",
        "我没看到人。",
        "我沒看到人。",
        "誰も見えません。",
    ),
    "no_vision_model": (
        " To say more, I need a vision model.",
        "要说得更多，我需要一个视觉模型。",
        "要說得更多，我需要一個視覺模型。",
        "詳しく話すには、視覚モデルが必要です。",
    ),
    "sight_off": (
        "My camera is switched off.",
        "我的摄像头关着。",
        "我的攝影機關著。",
        "カメラはオフになっています。",
    ),
    "sight_needs_brain": (
        "I need my brain server to see.",
        "我需要大脑服务器才能看。",
        "我需要大腦伺服器才能看。",
        "見るには、ブレインサーバーが必要です。",
    ),
    "guest_present": (
        "I don't describe the room while a guest is here.",
        "有客人在的时候，我不描述房间。",
        "有客人在的時候，我不描述房間。",
        "お客さんがいる間は、部屋の様子は話しません。",
    ),
    "ring_dark": (
        "I only look with my blue light on, and it can't light now.",
        "我只在亮蓝灯时才看，而现在不能亮灯。",
        "我只在亮藍燈時才看，而現在不能亮燈。",
        "青いライトをつけないと見られませんが、今はつけられません。",
    ),
    "shutter_forbidden": (
        "My shutter would make a sound.",
        "我的快门会出声。",
        "我的快門會出聲。",
        "シャッター音が鳴ってしまいます。",
    ),
    "stop": ("", "", "", ""),
    "cancel": ("Okay.", "好的。", "好的。", "わかりました。"),
    "goodbye": ("Goodbye.", "再见。", "再見。", "またね。"),
    "mode voice": ("voice", "出声", "出聲", "音声"),
    "mode quiet": ("quiet", "轻声", "輕聲", "小声"),
    "mode silent": ("silent", "静音", "靜音", "無音"),
    "mode on": ("on", "开启", "開啟", "オン"),
    "mode off": ("off", "关闭", "關閉", "オフ"),
    "mode auto": ("automatic", "自动", "自動", "自動"),
    "ask unlock": (
        "Unlock {names}?",
        "要解锁{names}吗？",
        "要解鎖{names}嗎？",
        "{names}を解錠しますか？",
    ),
    "ask open": (
        "Open {names}?",
        "要打开{names}吗？",
        "要打開{names}嗎？",
        "{names}を開けますか？",
    ),
    "ask disarm": (
        "Disarm {names}?",
        "要撤防{names}吗？",
        "要撤防{names}嗎？",
        "{names}を解除しますか？",
    ),
    "declined": (
        "Okay, I won't.",
        "好的，不开了。",
        "好的，不開了。",
        "わかりました、やめておきます。",
    ),
    "done": ("Done.", "好了。", "好了。", "完了しました。"),
    "failed": (
        "Sorry, that didn't work.",
        "抱歉，没有成功。",
        "抱歉，沒有成功。",
        "すみません、うまくいきませんでした。",
    ),
    "no response": (
        "No response from {names}.",
        "{names}没有响应。",
        "{names}沒有回應。",
        "{names}が応答しません。",
    ),
    "no brain": (
        "Sorry, I can't reach my brain right now.",
        "抱歉，我现在连不上大脑。",
        "抱歉，我現在連不上大腦。",
        "すみません、今ブレインにつながりません。",
    ),
    "too long": (
        "Sorry, that is too long for me.",
        "抱歉，这段话太长了。",
        "抱歉，這段話太長了。",
        "すみません、長すぎます。",
    ),
    "comma": (", ", "、", "、", "、"),
}


def reply(key: str, language: Language, **values: object) -> str:
    """Return a sentence with its blanks filled in."""
    return language.pick(REPLIES[key]).format(**values)


def listed(names: Iterable[str], language: Language) -> str:
    """Return names as one phrase, each once."""
    return reply("comma", language).join(dict.fromkeys(names))
