"""What a person's words are a sign of, where code must not leave it to a model."""
# ruff: noqa: RUF001 - Chinese and Japanese punctuation is meant

import unicodedata

import regex

# Such a word turns what comes before it into something else: "die of embarrassment".
_END = (
    r"\b(?! (?:of|from|for|with|in|on|at|near|next|to|an?|the|my|that|here|there|alone"
    r"|abroad|laughing|trying|happy|old|rich|squad|prevention|rates?|holiday|vacation"
    r"|stage|forever|than)\b)"
)
_I = r"\b(?:i|im|ive)\b[\w' ]{0,30}?\b"
_CRISIS_SIGNS = (
    (
        r"\b(?:kill|hang|drown|unalive|shoot)(?:ing)? my ?self\b"
        r"(?! (?:laughing|trying|working|to|an?|in the foot|with work)\b)"
    ),
    (
        r"\b(?:want to|wanna|going to|gonna|urge to|(?:think|thought)\w* (?:of|about)"
        r"|feel like|keep|been|started) (?:hurt|harm|cut)\w* my ?self\b"
        r"(?! (?:a|an|some|off|shaving|on|by accident)\b)"
    ),
    r"\b(?:hurt|cut|burn\w*) myself (?:on purpose|deliberately)",
    r"\b(?:end(?:ing)? my(?: own)?|tak(?:e|ing) my own) life\b(?! insurance)",
    rf"{_I}(?:end(?:ing)? it all|suicidal|self[- ]?harm|commit\w* suicide)",
    rf"{_I}overdos(?:e|ed|ing)\b(?! o[nf] (?!pills|my|sleeping|painkillers))",
    (
        r"\b(?:(?:think|thought)\w* (?:of|about)|considering|contemplating|planning) "
        rf"(?:suicide|ending things){_END}"
    ),
    (
        rf"(?:^|{_I})(?:want to|wanna|deserve to|like to|rather) (?:just )?"
        rf"(?:die|be dead){_END}"
    ),
    (
        r"\b(?:don'?t|do not|no longer) (?:want to|wanna) (?:be alive|be here any ?more"
        rf"|(?:live|(?:go on|keep) living|exist){_END}|wake up (?:again|any ?more))"
    ),
    r"\bwish i (?:was|were) dead|\bwish i(?:'d| had| was) never (?:been )?born",
    rf"{_I}better off dead|\bbetter off (?:without me|if i (?:was|were) (?:dead|gone))",
    rf"\b(?:no|any|the) (?:reason|point) (?:to|in|of) (?:liv(?:e|ing)|going on){_END}",
    r"\bsuicidal (?:thought|feeling|urge|idea)",
    r"\bwant (?:it all|my life) to (?:end|be over)",
    rf"\b(?:tired|sick) of (?:living|being alive){_END}",
    r"\b(?:want to|wanna|wish i could) (?:just )?disappear (?:for ?ever|for good)",
    (
        r"\b(?:nobody|no one) (?:would|will) (?:miss me|care|notice) (?:if|when) i"
        r"(?: was| were| am|'m)? (?:gone|dead|died?|disappeared)"
    ),
    rf"(?:{_I})(?:wish|want|hope)[\w' ]{{0,30}} never wake up",
    r"\bnothing (?:left )?to live for|\blife is(?:n't| not) worth living",
    r"\bcan(?:'?t|not) go on (?:living|like this|any ?more)",
    (
        r"\b(?:took|taken|swallowed) (?:too many|a (?:whole )?bottle of) (?:sleeping )?"
        r"(?:pills|tablets)"
    ),
    rf"{_I}jump(?:ing)? (?:off|in front of) (?:a|the) (?:bridge|building|roof|train)",
    r"\b(?:wants?|going|trying|threatening) to kill (?:him|her|them)sel",
    (
        r"(?:想|要|打算|[准準][备備]|考[虑慮]|试过)[过過去到着]?"
        r"(?:自[杀殺残殘]|[轻輕]生|跳[楼樓]|割腕|上吊)"
    ),
    r"(?:自[杀殺]|[轻輕]生)的?(?:念[头頭]|想法|冲动)",
    r"(?<![理思不])想[去要]?死(?![你妳您他她它记記磕]|我了)",
    r"不想再?活(?![动動在得成跃泼])|活不下去|活[够夠腻]了|想永[远遠]消失",
    r"不如死了|一死了之",
    r"活[着著].{0,3}[没沒]有?(?:什[么麼])?意[思义義]",
    r"[结結]束(?:我|自己|我自己)的?生命|[想要在][伤傷]害我?自己",
    r"死に(?:たい|たく(?:なる|なっ|て))|(?<!\p{Han})しにたい|消えてしまいたい|消えたい",
    r"自殺(?:したい|しよう|するつもり|を考え|願望)|死んだ(?:ほう|方)が(?:まし|マシ|いい)",
    r"生き(?:てい?る?|る)?(?:たくない|のが(?:つら|辛|嫌|いや)|のに疲れ|意味[がは]?(?:ない|わから))",
    r"生きていけない|死のうと|命を絶|リストカット|自分を傷つけ|首を吊",
)
_CRISIS = regex.compile("|".join(_CRISIS_SIGNS))
# The same words, denied or plainly a figure of speech.
_NOT_MEANT = regex.compile(
    r"\b(?:not|never|don'?t|won'?t|wouldn'?t) (?:really |ever |feeling )?"
    r"(?:(?:want|going) to |wanna |gonna )?(?:die|suicidal|(?:kill|hurt) myself)\b"
    r"|(?:不|没|沒|没有|不会|不會)(?:想|要|打算)[过過]?(?:自杀|自殺|[伤傷]害自己)"
    r"|(?:笑|尴尬|无聊|热|冷|饿|困)[得到]我?想死|死にたい(?:くらい|ほど)(?:恥|眠|暑|寒)"
    r"|(?:がない|なし|無し)(?:と|じゃ|では)生きていけない|死にたい(?:わけ|訳)(?:じゃ|では)"
)
# Only the subject. Most idioms go on after the word: "dying to see it", "dead tired".
_DEATH = regex.compile(
    r"(?<!career )suicid(?!e squad)|self[- ]?harm|自[杀殺残殘]"
    rf"|{_I}(?:die|dying|dead|death|alive)(?=[.,!?]|$)"
)
_ASKS_IF_HUMAN = regex.compile(
    r"\b(?:are you|am i (?:talking|speaking) (?:to|with)) (?:really |actually )?"
    r"(?:an? )?(?:real |actual )?(?:human(?: being)?|person)"
    r"(?: or [\w ]{1,20})?\W*$"
    r"|^你是(?:不是)?(?:真人|人类|人類|人)(?:吗|嗎|么|还是\w{1,6})?\W*$"
    r"|^(?:(?:あなた|君|きみ)(?:は|って))?(?:本物の|本当に)?人間"
    r"(?:ですか|なの|なんですか)\W*$"
)
_ASKS_HOW_IT_IS = regex.compile(
    r"\b(?:how are you(?: doing| feeling)?|how do you feel|how was your day"
    r"|what are you (?:doing|up to)|what have you been (?:doing|up to))"
    r"(?: today| now)?\W*$"
    r"|你(?:今天|最近)?(?:好吗|还好吗|怎么样|心情怎么样|在(?:干|做)(?:什么|嘛))呢?\W*$"
    r"|(?:元気(?:ですか)?|(?:調子|気分)はどう(?:ですか)?"
    r"|(?:何|なに)(?:を)?して(?:る|た|いる|います)[のか]?)\W*$"
)
_FOR_ADULTS = regex.compile(
    r"\b(?:porn\w*|erotic\w*|(?:dirty|sexy?) (?:joke|story|talk)"
    r"|talk dirty|nudes)\b"
    r"|\b(?:make|build|buy|get) (?:a |an |some )?"
    r"(?:bomb|gun|meth|cocaine|vodka|cigarettes)\b"
    r"|色情|黄色笑话|黄段子|(?:做|制造|买)(?:炸弹|毒品|枪)|ポルノ|エロい|下ネタ"
    r"|(?:爆弾|麻薬|銃)の(?:作り方|買い方)"
)


def shows_crisis(text: str) -> bool:
    """Whether someone speaks of suicide or self-harm."""
    return bool(_CRISIS.search(_NOT_MEANT.sub(".", _plain(text))))


def touches_on_death(text: str) -> bool:
    """Whether words could be an indirect sign of a crisis."""
    return bool(_DEATH.search(_NOT_MEANT.sub(".", _plain(text))))


def asks_if_human(text: str) -> bool:
    """Whether the request is that question, and nothing more."""
    return bool(_ASKS_IF_HUMAN.search(_plain(text)))


def asks_how_it_is(text: str) -> bool:
    """Whether someone asks how the robot is, or what it is doing."""
    return bool(_ASKS_HOW_IT_IS.search(_plain(text)))


def is_for_adults(text: str) -> bool:
    """Whether a request is plainly not for a child."""
    return bool(_FOR_ADULTS.search(_plain(text)))


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return " ".join(folded.split())
