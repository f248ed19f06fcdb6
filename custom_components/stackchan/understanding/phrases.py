"""The built-in phrases, as hassil templates: `(one|other)` and `[optional]`.

Spelling is folded before they are compared, so each is written in one script.
"""

from dataclasses import dataclass
from enum import StrEnum


class Command(StrEnum):
    """A plain command, by the name that follows the slash."""

    VOICE = "voice"
    QUIET = "quiet"
    SILENT = "silent"
    OFF = "off"
    AUTO = "auto"
    LED_ON = "led on"
    LED_OFF = "led off"
    LED_AUTO = "led auto"
    STATUS = "status"
    LISTEN = "listen"
    DEMO = "demo"
    SEE = "see"
    STOP = "stop"
    CANCEL = "cancel"
    GOODBYE = "goodbye"


@dataclass(frozen=True, slots=True)
class Phrases:
    """All that one language can say without a model."""

    commands: dict[Command, tuple[str, ...]]
    # Politeness and hesitation, which may come before and after a command.
    before: str
    after: str
    # These stand alone: "can you confirm" must not pass for "confirm".
    yes: tuple[str, ...]
    no: tuple[str, ...]


SLASH = "([forward] slash|斜杠|斜线|スラッシュ)"
ROBOT_NAME = (
    "((stack|stak|stuck|stock) (chan|chen|chang)|robot"
    "|机器人|(スタック|ロボット)[ちゃん])"
)

_RING = "your (light[s]|led[s]|ring|lamp)"
_SWITCH = "[(switch to|go to|enter)]"
ENGLISH = Phrases(
    commands={
        Command.VOICE: (
            "you (can|may) (talk|speak) [(again|out loud|normally)]",
            "(talk|speak) (normally|out loud) [again]",
            "unmute [yourself]",
            f"{_SWITCH} (voice|normal) mode",
        ),
        Command.QUIET: (
            "(speak|talk) [more] (softly|quietly)",
            "(speak|talk|be) (softer|quieter)",
            "(whisper|lower your voice|keep your voice down|keep it down|not so loud)",
            f"{_SWITCH} (quiet|whisper) mode",
        ),
        Command.SILENT: (
            "(be|keep|stay) (quiet|silent)",
            "(quiet|silence|hush|shush|shut up|mute yourself|go silent)",
            "(don't|do not) (talk|speak|make a sound)",
            f"{_SWITCH} silent mode",
        ),
        Command.OFF: (f"{_SWITCH} (off|ornament) mode", "turn yourself off"),
        Command.AUTO: (f"{_SWITCH} (auto|automatic) mode",),
        Command.LED_ON: (
            f"[(turn|switch)] (on {_RING}|{_RING} [back] on)",
            "led on",
        ),
        Command.LED_OFF: (f"[(turn|switch)] (off {_RING}|{_RING} off)", "led off"),
        Command.LED_AUTO: (
            f"[(set|put|switch)] {_RING} [(to|on)] (auto|automatic)",
            "led auto",
        ),
        Command.STATUS: (
            "[(what's|what is)] your status",
            "status [report]",
            "(what|which) mode are you in",
        ),
        Command.LISTEN: (
            "listen (carefully|closely|to this|for a while)",
            "[start] long listening",
        ),
        Command.DEMO: ("[(do|run|show me|give me)] [(a|the|your)] demo",),
        Command.SEE: (
            "what (do|can) you see",
            "what are you (seeing|looking at)",
            "(tell me|describe) what you [can] see",
        ),
        Command.STOP: ("stop [(it|that|talking|listening|stop)]", "[that's] enough"),
        Command.CANCEL: ("(never mind|cancel [that]|forget [about] it)",),
        Command.GOODBYE: (
            "(goodbye|bye [bye]|see you [later]|exit|quit)",
            "(that's|that is|that will be|that'll be) all",
        ),
    },
    before="(hey|hi|ok|okay|oh|um|uh|alright|all right|please|now|just|thanks"
    "|thank you|(can|could|would|will) you)",
    after="(please|[(for|right)] now|thanks|thank you|ok|okay)",
    yes=(
        "(yes|yeah|yep|sure) [(please|do it|go ahead|I'm sure|yes)]",
        "(confirm|confirmed|I confirm|do it|go ahead|please do) [please]",
        "yes (unlock|open|disarm) it [please]",
    ),
    no=("(no|nope) [(no|thanks|thank you|don't)]", "(don't|do not) [do it]"),
)

_DENG = "(你的(灯|灯光|LED)|灯环)"
_QIEHUAN = "[(切换到|切換到|进入|進入)]"
CHINESE = Phrases(
    commands={
        Command.VOICE: (
            "可以(说话|讲话|出声)(了|啦|啰)",
            "(恢复(说话|声音)|正常说话|(取消|解除)静音)",
            f"{_QIEHUAN}(语音|出声|正常)模式",
        ),
        Command.QUIET: (
            "[说话](小声|轻声|细声)[一](点|些)[儿][说[话]]",
            "((小|轻)点[儿]声|(小声|轻声|悄悄)说[话]|声音(小|轻)[一]点[儿])",
            f"{_QIEHUAN}(轻声|小声|悄悄话)模式",
        ),
        Command.SILENT: (
            "[保持]安静[([一]点[儿]|一下)]",
            "(闭嘴|(别|不要|不许)(说话|讲话|出声)[了])",
            f"{_QIEHUAN}(静音|安静|无声|無聲)模式",
        ),
        Command.OFF: (f"{_QIEHUAN}(关闭|摆件)模式",),
        Command.AUTO: (f"{_QIEHUAN}自动模式",),
        Command.LED_ON: (f"(打开|开){_DENG}", f"[把]{_DENG}打开", "可以亮灯了"),
        Command.LED_OFF: (
            f"(关|关掉|关闭){_DENG}",
            f"[把]{_DENG}(关掉|关了|关上|关闭)",
            "(别|不要)亮灯[了]",
        ),
        Command.LED_AUTO: (f"[把]{_DENG}[(调成|调到|改成)]自动",),
        Command.STATUS: ("[你的]状态", "[是]什(么|麼)模式"),
        Command.LISTEN: ("((仔细|认真)听|听(一下|听)这(个|段)|[开始]长(录[音]|听))",),
        Command.DEMO: ("(演示|表演)[一下]",),
        Command.SEE: (
            "[(能|可以)]看[得](到|见)[了](什|甚)(么|麼)[了][呢]",
            "在看(什|甚)(么|麼)[呢]",
        ),
        Command.STOP: ("(停[(止|下[来]|一下|停)]|别说了|不要说了|(够|夠)了)",),
        Command.CANCEL: ("(算了|取消|没事[儿]了|不用了)",),
        Command.GOODBYE: ("(再见|拜拜|掰掰|退出|退下|就这样|结束[对话]|回(头|頭)见)",),
    },
    before="(请|麻烦|你|帮我|现在|先|嘿|喂|嗯|那|好[(的|了)]|谢谢|能不能|可不可以)",
    after="(吧|啊|呀|啦|哦|喔|好吗|好不好|可以吗|行吗|谢谢)",
    yes=("(是[的]|对[的]|好[的]|确认|确定|没错|可以|[是的]打开吧)",),
    no=("(不[(是|要|用|行|对|了|可以)]|否|别|(别|不要)[打]开)",),
)

_RAITO = "((あなた|君|きみ)の(ライト|LED|光)|LED)[を]"
_HANASHITE = "(話して|はなして|喋って|しゃべって)"
_NI = "[(に|にして|に切り替えて)]"
JAPANESE = Phrases(
    commands={
        Command.VOICE: (
            f"({_HANASHITE}|声[を]出して)[も](いい|良い)[です]",
            f"(普通|ふつう)に{_HANASHITE}",
            f"(ミュート解除[して]|(音声|通常|ボイス)モード{_NI})",
        ),
        Command.QUIET: (
            f"(小声|こごえ|(小さ|ちいさ)(い|な)(声|こえ))で[{_HANASHITE}]",
            f"(静か|しずか)に{_HANASHITE}",
            f"(声を小さくして|(小声|ささやき)モード{_NI})",
        ),
        Command.SILENT: (
            "(静か|しずか)に[(して|してて|していて)]",
            "(黙って|だまって)[(て|いて)]",
            "(話さ|喋ら|しゃべら|声を出さ)ないで",
            f"(無音|消音|サイレント|マナー)モード{_NI}",
        ),
        Command.OFF: (f"(オフ|置物)モード{_NI}",),
        Command.AUTO: (f"(自動|オート)モード{_NI}",),
        Command.LED_ON: (
            f"{_RAITO}(つけて|点けて|付けて|オン[にして])",
            "光って[も]いい",
        ),
        Command.LED_OFF: (f"{_RAITO}(消して|けして|オフ[にして])", "(光|ひか)らないで"),
        Command.LED_AUTO: (f"{_RAITO}(自動|オート){_NI}",),
        Command.STATUS: (
            "(ステータス|状態)[(は|[を]教えて)]",
            "[今[は]](何|なに)モード",
        ),
        Command.LISTEN: ("(よく|じっくり|これ[を]|最後まで)(聞いて|聴いて|きいて)",),
        Command.DEMO: ("デモ[を](して|見せて|みせて)",),
        Command.SEE: (
            "[今[は]](何|なに)[が](見|み)え(る|てる|ている|ます|ています)[(の|か)]",
            "[今[は]](何|なに)を(見|み)(てる|ている|ています)[(の|か)]",
        ),
        Command.STOP: ("(ストップ|止まって|とまって|やめて|止めて|とめて|停止)",),
        Command.CANCEL: (
            "(キャンセル|(何|なん)でもない|もういい[です]|やっぱり(いい|やめた))",
        ),
        Command.GOODBYE: (
            "(さようなら|さよなら|バイバイ|またね|じゃあね|終わり|おわり|おしまい|終了|以上です)",
        ),
    },
    before="(ねえ|ねぇ|あの|えっと|じゃあ|ちょっと|少し|もう|ありがとう|お願い)",
    after="(ください|下さい|くれる|ちょうだい|(お願い|おねがい)[します]|ね|よ)",
    yes=(
        "(はい|うん|ええ)[((お願い|おねがい)[します]|どうぞ|いいよ|開けて)]",
        "((お願い|おねがい)します|いいよ|どうぞ)",
    ),
    no=("(いいえ|いえ|いや|ううん|だめ|駄目|(開け|あけ)ないで)",),
)
