"""The models, voices and languages that the brain knows by name."""

import re

from faster_whisper.tokenizer import _LANGUAGE_CODES

WHISPER_MODELS = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo")
# English leads, as the language to warm up. Only the newest models know Cantonese.
WHISPER_LANGUAGES = ("en", *sorted(set(_LANGUAGE_CODES) - {"en", "yue"}))
TRADITIONAL_CHINESE = ("zh-TW", "zh-HK", "zh-Hant")

VOICE_NAME = re.compile(r"[a-z]{2,3}_[A-Z]{2}-\w+-(x_low|low|medium|high)\Z")
DEFAULT_VOICE = "en_US-ljspeech-medium"
DEFAULT_VOICES = (
    DEFAULT_VOICE,
    "zh_CN-huayan-medium",
    "ar_JO-kareem-medium",
    "ca_ES-upc_ona-medium",
    "cs_CZ-jirka-medium",
    "da_DK-talesyntese-medium",
    "de_DE-thorsten-medium",
    "el_GR-rapunzelina-medium",
    "es_ES-davefx-medium",
    "fa_IR-amir-medium",
    "fi_FI-harri-medium",
    "fr_FR-siwis-medium",
    "hi_IN-priyamvada-medium",
    "hu_HU-anna-medium",
    "id_ID-news_tts-medium",
    "is_IS-salka-medium",
    "it_IT-paola-medium",
    "ko_KR-kss-medium",
    "lv_LV-aivars-medium",
    "nl_NL-pim-medium",
    "no_NO-talesyntese-medium",
    "pl_PL-gosia-medium",
    "pt_BR-faber-medium",
    "ro_RO-mihai-medium",
    "ru_RU-irina-medium",
    "sk_SK-lili-medium",
    "sl_SI-artur-medium",
    "sv_SE-nst-medium",
    "tr_TR-dfki-medium",
    "uk_UA-ukrainian_tts-medium",
    "vi_VN-vais1000-medium",
)


def normal_tag(tag: str) -> str:
    """Spell a language tag for comparison: `en_US` becomes `en-us`."""
    return tag.replace("_", "-").lower()


def base_language(tag: str) -> str:
    """Return the code that Whisper and Piper use for a tag: `en` for `en-US`."""
    code = normal_tag(tag).partition("-")[0]
    return "no" if code == "nb" else code
