"""Classification of the labels on titles and releases. All input is normalized text."""

import re
from functools import lru_cache

from bot.songs.names import compile_folded

# "live" is also a verb: "(As Long as I Live)", "(Live Forever)".
LIVE_PATTERN = (
    r"(?<!\bi )(?<!\bto )(?<!\bwe )(?<!you )(?<!let )(?<!long )(?<!'t )(?<!nna )(?<!will )"
    r"\blive(?:\s*$|\s*[^\w\s]|\s+(?:\d|(?:at|in|from|on|with|for|aus|au|a|en|im|ver|version"
    r"|sessions?|recordings?|performances?|take|album|ep|acoustic|lounge|show|tour|bootleg"
    r"|medley)\b))"
    r"|\b(?:en vivo|ao vivo|dal vivo|en directo|en directe|en public|in concert|en concert"
    r"|en concierto|em concerto|na zywo|unplugged|acustico mtv|mtv acustico"
    r"|recorded (?:live|at))\b|ライ[ブヴ]|концерт|라이브|演唱会|现场版|live版"
)
_LANGUAGES = (
    "japanese|jp|jpn|korean|kr|chinese|mandarin|cantonese|english|eng|spanish|spanglish|french"
    "|german|italian|portuguese"
)
_SHORT_EDIT = (
    r"(?:tv|anime|movie|game|short)[ -]?(?:size|edit|サイズ)|(?:テレビ|アニメ|ショート)サイズ"
)
_VERSION_PATTERNS = {
    "live": LIVE_PATTERN + r"|\bperformance\b|\b(?:tour|gira)\b.*\d{4}|\bconcert\b"
    r"|^(?:vivo|directo|canli|elo|现场|вживую|наживо)$|^bbc\b|\bat the bbc\b|top of the pops"
    r"|\b(?:arena|stadium|theat(?:re|er)|cent(?:re|er)|hall|odeon|festival)(?:,| \d{4})"
    r"|^radio (?!.*(?:edit|version|mix|cut|spot|promo|\bad\b|song|single))"
    r"|(?<!the)(?<!your)(?<!my) radio$"
    r"|^(?:\d{4} |fm |live )?broadcast\b|^on air$"
    r"|\b(?:radio|tv) (?:show|sessions?|recording|appearance|broadcast)\b"
    r"|\b(?:peel|bbc) (?:show|sessions?)\b|\b(?:kexp|kcrw|tiny desk|like a version)\b",
    "demo": r"\bdemos?\b|home recording|voice (?:memo|note)|(?:work|riff|home) ?tapes?\b"
    r"|in progress|\bmaquet(?:a|te)\b|\bprovino\b|\b[48][- ]track\b|\bдемо\b|^デモ|데모",
    "outtake": r"\btakes? #?\d|^take (?:one|two|three)$|out-?takes?\b|\brehearsals?\b"
    r"|\b(?:rough|early|alternate|alternative|alt\.?|first|second|unreleased) "
    r"(?:mix|take|version)|\bjam$|\bsessions?\b|\baudition\b|false start|overdub|run[- ]through"
    r"|\bfragment\b|\bsnippet\b|\bexcerpt\b|^alternate$|soundcheck|sound effects|^speech$"
    r"|\b\d(?:st|nd|rd|th) take\b|vocals? only|\b(?:isolated|guide) vocal|\bundubbed\b"
    r"|test pressing|tracking date|\b(?:toma|prise) \d|^ensa[iy]o$"
    r"|\b(?:take|toma|versao|version|versione) alternati(?:v[oa]|ve)\b",
    "acoustic": r"\bacoustic\b|\bacustic[oa]\b|acoustique|\bakusti[ks]|акусти[кч]|\bstripped\b"
    r"|\b(?:piano|guitar|orchestral|strings?|ukulele|lullaby) ver(?:sion)?\b|^(?:solo )?piano$"
    r"|^orchestral$|\bvoz e violao\b|アコースティック|어쿠스틱|不插电|钢琴版",
    "edit": r"\bradio\b.*\b(?:edit|version|mix|cut)\b|\b(?:version|versao|versione) radio\b"
    rf"|^radio$|\bedit\b|\bextended\b|{_SHORT_EDIT}|\b(?:short|tv) ver(?:sion)?\b"
    r"|\bversion courte\b|\b12(?:\"|''| inch)|^mixed$|\bmix cut\b|ringtone",
    "speed": r"\b(?:sped|speed)[- ]?up\b|\bslowed\b|nightcore|\breverb\b|\b8d\b|\bscrewed\b|加速版",
    "karaoke": r"karaoke|カラオケ|караоке|in the style of|originally performed|sing-?along"
    r"|^play-?back$",
    "instrumental": r"\binstrumenta(?:ls?|le)\b|\bstrumentale\b|\binst\b|backing track"
    r"|\ba ?capp?ell?a\b|(?:off|less|without|no)[ -]vocals?\b|^(?:tv|stereo|basic) track$"
    r"|インスト|オフボーカル|オルゴール|伴奏|纯音乐|инструментал|^минус$|반주",
    "commentary": r"commentary|\binterviews?\b|\bspeech\b|track by track|spoken (?:word|intro)"
    r"|\b(?:studio )?(?:chat|banter|dialogue)$|\bskit\b|\bradio (?:spot|promo|ad)\b"
    r"|^making of\b|behind the scenes|documentary$|\b(?:entrevista|comentario|faixa a faixa)\b",
    "translation": rf"\b(?:{_LANGUAGES}) ver(?:sion)?\b|\bversion francaise|\ben espanol$",
}
_VERSION_REGEXES = {name: compile_folded(pattern) for name, pattern in _VERSION_PATTERNS.items()}
VERSION_TYPES = (*_VERSION_PATTERNS, "remix")

# Labels that are unambiguous at the end of a title even without brackets: "A$AP Forever REMIX".
UNBRACKETED_LABEL = compile_folded(
    r"(?:(?<=\S)[\s_/:,~-]+|(?<=[\u3040-\u9fff]))"
    rf"((?:remix|(?:sped|speed) up|slowed(?: (?:\+|and|&) reverb)?|commentary|{_SHORT_EDIT}"
    r"|off[ -]vocal|instrumental|inst\.|(?:original )?karaoke|(?:オリジナル・?)?カラオケ|伴奏版?"
    r"|(?<!\bin )c\.? ?(?:19|20)\d\d|ao vivo|en vivo|en directo"
    r"|radio edit|(?:\d{4} )?remaster(?:ed)?(?: \d{4})?"
    r"|(?:live|acoustic|demo|piano|short|tv|radio|extended|album|single)(?= ?ver))"
    r"(?: ?ver(?:sion|\.)?)?)\**$"
)
_MIX = compile_folded(
    r"\b(?:re-?mix(?:e[sd])?|rmx|mix|rework|re-?edit|dub|bootleg|mashup)\b|\b(?:vip|flip)$|ремикс"
    r"|^(?:reimagined|reinterpreted|megamix)$|^lo-?fi\b|\b(?:club|dance) version\b|リミックス"
)
# The record label's own mix of the same take: "2010 Remix", "Ultimate Mix", "Stereo Mix 2015".
_LABEL_MIX = re.compile(
    r"(?:(?:\d{4}|new|ultimate|original|album|single|lp|main|stereo|mono|digital|7\"|us|uk"
    r"|remaster(?:ed)?|version|(?:re)?mix(?:e[ds])?|&|and)\s*)+"
)
_RERECORDED = re.compile(r"\w's version|re-?record")
_EDITION = compile_folded(
    r"re-?master|\bmaster$|^(?:feat\b|ft\b|featuring|with\b|w/|duet with|prod\b|from\b|aka\b)"
    r"|\bbonus\b|hidden track|\bb[- ]side\b|soundtrack|motion picture|\bdeluxe\b|\breissue\b"
    r"|^medley$|リマスター|ремастер"
    r"|^(?:(?:original|album|single|lp|ep|main|mono|stereo|explicit|clean|dirty|edited|studio"
    r"|version|ver\.?|7\"|us|uk|\d{4})\s*)+$"
)
_VARIANT = re.compile(
    r"\b(?:version|versao|versione|ver|edition|reprise|revisited|remake|cadenza|arr)\b"
    r"|^c\.? ?\d{4}$"
)
_VENUE_AND_DATE = re.compile(r"[a-z],? \d{1,2}[/.]\d{1,2}[/.]\d{2,4}$")
_NAME_AND_YEAR = re.compile(r"[^\W\d]{3}.*?([,/;]?) ?(?<![\d-])(?:19[3-9]|20[0-3]|'\d)\d$")
_DATED_SUBTITLE = re.compile(
    r"\b(?:of|in|since|circa|year|spring|summer|autumn|fall|winter|theme|anthem|song|official|cup"
    r"|euro\w*|sanremo|melodifestivalen|single|original|rev|revised|film|cast)\b"
)
_LABEL_SEPARATOR = re.compile(r"\s*[/;]\s*|\s+-\s+")

# These marks leave a track eligible, but an edition without them is preferred.
NEW_MIX, RERECORDED, VARIANT = "new mix", "re-recorded", "variant"


@lru_cache(maxsize=1 << 15)
def parse_label(label: str) -> frozenset[str] | None:
    """Return the marks of one bracket or dashed suffix, or None if `label` is a subtitle."""
    parts = _LABEL_SEPARATOR.split(label)
    part_marks = list(map(_parse_label_part, parts))
    if recognized_marks := [marks for marks in part_marks if marks is not None]:
        # The remainder may name a programme: "Top Gear / 1968 / Remastered".
        remainder = " ".join(
            part
            for part, marks in zip(parts, part_marks, strict=True)
            if marks is None or part.isdigit()
        )
        is_broadcast = not any(recognized_marks) and is_dated_performance(remainder, True)
        return frozenset(["live"] if is_broadcast else []).union(*recognized_marks)
    return frozenset(["live"]) if _VENUE_AND_DATE.search(label) else None


def _parse_label_part(part: str) -> set[str] | None:
    if re.match(r"(?:feat|ft|featuring)\b|from [\"']", part):  # a band or film may be named "Live"
        return {"remix"} if part.endswith("remix") else set()
    marks = {name for name, regex in _VERSION_REGEXES.items() if regex.search(part)}
    if _MIX.search(part) and not marks & {"edit", "outtake"}:
        is_label_mix = _LABEL_MIX.fullmatch(part) and part not in (
            "remix",
            "remixed",
            "remixes",
            "new remix",
        )
        marks.add(NEW_MIX if is_label_mix else "remix")
    if _RERECORDED.search(part):
        marks.add(RERECORDED)
    if marks or _EDITION.search(part):
        return marks
    return {VARIANT} if _VARIANT.search(part) else None


def is_dated_performance(subtitle: str, is_dashed: bool) -> bool:
    """Return whether `subtitle` names a programme or a venue and a year: "Top Gear, 1968".

    In brackets (`is_dashed` is False) one word and a year are a subtitle: "(Paris 1919)".
    """
    match = _NAME_AND_YEAR.search(subtitle)
    if not match or (not match[1] and _DATED_SUBTITLE.search(subtitle)):
        return False
    return is_dashed or bool(match[1]) or len(subtitle.split()) > 2
