"""Parsing of release names: which editions are one album, and what its tracks are."""

import re
from enum import IntEnum
from functools import lru_cache

from bot.songs.names import compile_folded, normalize_name
from bot.songs.titles import make_title_key
from bot.songs.versions import LIVE_PATTERN, VERSION_TYPES, parse_label


class Packaging(IntEnum):
    ORIGINAL = 0
    EXPANDED = 1
    COLLECTION = 2  # also a box set


_LABEL = re.compile(r"[(\[]([^()\[\]]*)[)\]]|\s-\s([^()\[\]]*)")
_RELEASE_REGEXES = {
    "live": compile_folded(
        LIVE_PATTERN + r"|\b(?:bbc|peel|radio|spotify|itunes|aol) (?:sessions?|recordings|tapes)\b"
        r"|\b(?:radio|fm|tv) broadcasts?\b|\bbroadcasts?,? \d{4}|\d{4} broadcasts?\b|\btiny desk\b"
    ),
    "karaoke": compile_folded(r"karaoke|カラオケ|\bplaybacks?$|\bbacking tracks\b"),
    "remix": re.compile(r"\b(?:remixes|remixed|remix (?:album|ep|collection))$"),
    "demo": re.compile(r"\bdemos$"),
    "outtake": re.compile(r"\b(?:out-?takes|rehearsals|alternate takes)$"),
    "commentary": re.compile(r"\b(?:interviews?|commentary|entrevistas?)$"),
    "instrumental": compile_folded(
        r"\binstrument(?:als?|ales?|ais)(?:$|:| (?:versions?|album|collection|edition|renditions"
        r"|hits|covers|tribute|vol)\b)|\b(?:piano|lullaby|music box) (?:renditions|versions)\b"
        r"|オルゴール|インスト|инструментал|伴奏"
    ),
}
# In these names "live" may be the verb: "Long.Live.A$AP", "Live for Today", "Live & Learn".
_AMBIGUOUS_LIVE = re.compile(r"\blive(?=\s*[.,&]\s*(?!vol)[a-z]|\s+(?:a|for|with)\s)")
_PARTIAL_LABEL = re.compile(r"deluxe|expanded|bonus|includ|\bplus\b|^with\b|^\+")
_CONCERT_HINT = re.compile(
    r"\b(?:a?live|concerts?|concierto|konzert|tour|tournee|gira|bbc|on air|on stage|broadcasts?"
    r"|sessions?|mtv|acustico|vivo|directo|olympia|budokan|montreux)\b|^at "
)
_COLLECTION = compile_folded(
    r"\bbox\b|greatest|\bhits\b|best of|the best|antholog|antologia|collection|essential|playlist"
    r"|singles|\brarities\b|\bb-sides\b|retrospective|\b(?:19|20)\d\d ?- ?(?:19|20)?\d\d\b"
    r"|\bexitos\b|\bsucessos\b|\b[ol]o? (?:melhor|mejor) d|\bil meglio\b|\ble meilleur\b"
    r"|\bdas beste\b|coletanea|coleccion|colecao|\bintegrale\b|лучшее|лучшие|ベスト|精选"
)
_BOX_SET = re.compile(r"\bbox\b|antholog|archive|bootleg|\bcomplete\b|\bultimate\b")
_EXPANDED = re.compile(r"deluxe|edition|expanded|anniversary|special|bonus|version")

_EDITION_WORDS = (
    r"deluxe|de luxe|edition|edicion|edicao|edizione|expanded|anniversary|aniversario|reissue"
    r"|re-?master\w*|remasteriz\w+|repackage\w*|redux|bonus"
)
_EDITION_LABEL = compile_folded(
    rf"\b(?:{_EDITION_WORDS}|version|versao|ver|special|extended|complete|ultimate|box|mix|mono"
    r"|stereo|explicit|clean|edited|soundtrack|motion picture|international|exclusive|legacy"
    r"|platinum|re-?record\w*|dis[ck] ?\d+|cd ?\d+)\b|^(?:ep|single|\d{4})$|[版盘]$|リマスター"
)
_EDITION_SUFFIX = re.compile(
    r"[\s:,]+(?:(?:the|super|special|limited|platinum|gold|tour|legacy|collector'?s|complete"
    rf"|standard|digital|\d+(?:st|nd|rd|th)|(?:19|20)\d\d(?= remaster))\s+){{0,4}}"
    rf"(?:{_EDITION_WORDS}|\w+'s version)"
    rf"(?:\s+(?:{_EDITION_WORDS}|super|version|tracks?|box|set|\d{{4}}))*$"
)
_VOLUME = re.compile(r"\b(?:vol(?:ume|umen)?|pt|part|chapter)\b\.? ?(\w+)")
MAX_NAME_LENGTH = 300


@lru_cache(maxsize=1 << 15)
def make_album_key(name: str) -> str:
    """Return a key that is equal for all editions of the album `name`.

    Edition labels (deluxe, remaster, anniversary, re-recording) are ignored. Volume numbers,
    subtitles and version types are not: "Debut (Live)" is another album than "Debut".
    """

    def remove_edition_label(match: re.Match[str]) -> str:
        label = match[1] or match[2] or ""
        if match.start() == 0 or not _EDITION_LABEL.search(label):
            return match[0]
        return " ".join(["", *(volume[0] for volume in _VOLUME.finditer(label))])

    normalized = normalize_name(name[:MAX_NAME_LENGTH])
    base = _EDITION_SUFFIX.sub("", _LABEL.sub(remove_edition_label, normalized).strip())
    key = make_title_key(_VOLUME.sub(r"part \1", base).removeprefix("the ")) or base
    return "|".join([key, *sorted(get_release_version_types(name))])


@lru_cache(maxsize=1 << 13)
def get_release_version_types(name: str) -> frozenset[str]:
    """Return the version types that the release name `name` gives to all of its tracks."""
    normalized = normalize_name(name[:MAX_NAME_LENGTH])
    base = _AMBIGUOUS_LIVE.sub("", _LABEL.sub("", normalized)).strip()
    version_types = {key for key, regex in _RELEASE_REGEXES.items() if regex.search(base)}
    for bracket, suffix in _LABEL.findall(normalized):
        label = bracket or suffix
        # "(Deluxe with Live Tracks)" also contains the studio album, as does a single's edit.
        if not _PARTIAL_LABEL.search(label):
            label_types = (parse_label(label) or frozenset()).intersection(VERSION_TYPES)
            version_types |= label_types - {"edit", "translation", "outtake"}
    return frozenset(version_types)


def has_concert_hint(name: str) -> bool:
    """Return True for "Live Evil", a concert, but also for "Live Through This", a studio album."""
    return bool(_CONCERT_HINT.search(_LABEL.sub("", normalize_name(name))))


def is_box_set(name: str) -> bool:
    return bool(_BOX_SET.search(normalize_name(name)))


@lru_cache(maxsize=1 << 13)
def get_packaging(name: str, group: str = "") -> Packaging:
    """Classify a release by its `name` and Spotify's album `group`."""
    normalized = normalize_name(name)
    if group == "compilation" or _COLLECTION.search(normalized):
        return Packaging.COLLECTION
    return Packaging.EXPANDED if _EXPANDED.search(normalized) else Packaging.ORIGINAL
