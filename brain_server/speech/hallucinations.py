"""What recognizers write for noise, having learnt from subtitled video."""

import regex

_SENTENCE = regex.compile(r"(?s).+?(?:[.!?]+(?:\s+|$)|[。\uff01\uff1f]+\s*|$)")
# Sounds in place of words: [Music], (applause), *sighs*, notes.
_SOUND = regex.compile(
    r"\[[^\]]*\]|【[^】]*】|[♪♫]|^\s*(?:[(\uff08][^)\uff09]*[)\uff09]|\*[^*]*\*)\W*$"
)
# These match a whole sentence, in lower case and with only its letters and digits.
_SIGN_OFF = regex.compile(
    r"(?:and)?thank(?:s|you)(?:all|somuch|verymuch)?forwatching"
    r"(?:(?:this|my|the)video|everyone|guys|(?:and|ill|see|please|bye).{0,60})?"
    r"|(?:please|dontforgetto)(?:like(?:and)?)?subscribe"
    r"|.{0,30}(?:likeandsubscribe|subscribeto(?:my|our)channel)"
    r"|(?:and)?(?:ill|well)?seeyou(?:guys|all)?in(?:the|my)next(?:video|one)"
    r"|(?:subtitles|captions|subs|transcribed|transcription)by.{1,40}|.*amaraorg.*"
    r"|(?:非常)?(?:[谢謝]{2}|感[谢謝])(?:大家|各位|您|你)?的?(?:[观觀]看|收看).{0,15}"
    r"|.*(?:不吝[点點][赞贊讚]|明[镜鏡][与與][点點]{2}|[优優][优優][独獨]播).*"
    r"|(?:[请請]|[欢歡]迎|[记記]得)(?:[点點][赞贊讚])?[订訂][阅閱](?:我[们們]?的[频頻]道)?"
    r"|(?:中文)?字幕(?:由.{1,20}提供|by|志[愿願]者|[制製]作).{0,20}"
    r"|(?:最後まで|本日も)?ご(?:視聴|清聴|覧)(?:いただき|頂き)?(?:まして)?(?:本当に|誠に)?"
    r"ありがとうございま(?:した|す)"
    r"|.{0,10}チャンネル登録.{0,15}(?:お願い|よろしく).{0,10}"
    r"|(?:また)?次(?:回)?の動画でお会いしましょう"
)
_NOTHING = regex.compile(r"(?:you)*|the")
_COURTESY = regex.compile(
    r"(?:thank(?:s|you)(?:verymuch|somuch)?|(?:good)?bye|goodnight|okay|so|oh"
    r"|[谢謝]{2}(?:大家|你)?|再[见見]|晚安|嗯"
    r"|ありがとう(?:ございま(?:した|す))?|おやすみ(?:なさい)?|お疲れ様でした|ん)+"
)


def without_hallucinations(text: str) -> str:
    """Drop what nobody says to a robot, and keep any request beside it."""
    sentences = _SENTENCE.findall(_SOUND.sub(" ", text))
    kept = "".join(each for each in sentences if not _SIGN_OFF.fullmatch(_bare(each)))
    return "" if _NOTHING.fullmatch(_bare(kept)) else " ".join(kept.split())


def is_courtesy(text: str) -> bool:
    """Whether people say this and noise gives it too, so that only sound can tell."""
    return bool(_COURTESY.fullmatch(_bare(text)))


def _bare(text: str) -> str:
    return str(regex.sub(r"[\W_]", "", text.casefold()))
