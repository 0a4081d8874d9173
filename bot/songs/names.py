"""Normalization and matching of artist names and other names that users type."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from bot.model import Artist

if TYPE_CHECKING:
    from opencc_purepy import OpenCC

MIN_NEAR_MATCH_SCORE = 75
_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
)
_PUNCTUATION = str.maketrans({"’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "–": "-", "—": "-"})
# Indic and Thai vowels and the kana voicing marks are not \w, but they distinguish words.
_WORD = re.compile(r"[\w\u0900-\u0e7f\u3099\u309a]+")
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]")
# Characters that are valid in both scripts, but that mainland services replace in titles.
_HAN_VARIANTS = str.maketrans("妳著祂", "你着他")
# Symbols that stand for a Latin letter: "Ke$ha", "P!nk", "KoЯn".
_STYLIZED_LETTER = re.compile(
    r"(?<=[a-z])\$+|\$+(?=[a-z])|(?<=[a-z])[!@](?=[a-z])|(?<=[a-z])[яиλ]|[яиλ](?=[a-z])"
)
_STYLIZED_LETTERS = str.maketrans("$!@яиλ", "siarna")
_ARTICLE_OR_CONJUNCTION = re.compile(r"^the\W+(?=\w)|, the$|\s(?:and|'?n'?)\s|&")


def fold_text(text: str) -> str:
    """Return `text` in lower case, without accents or typographic punctuation."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.replace("´", "'").translate(_PUNCTUATION))
    return _ACCENTS.sub("", decomposed).casefold().translate(_LETTERS)


def normalize_name(name: str) -> str:
    """Fold `name`, replace stylized letters, and convert Chinese to the simplified script."""
    folded = fold_text(name).strip()
    if _HAN.search(folded):
        folded = _load_chinese_converter().convert(folded).translate(_HAN_VARIANTS)
    return _STYLIZED_LETTER.sub(lambda match: match[0].translate(_STYLIZED_LETTERS), folded)


@cache
def _load_chinese_converter() -> OpenCC:
    from opencc_purepy import OpenCC

    return OpenCC("t2s")


def split_words(folded_text: str) -> list[str]:
    return _WORD.findall(folded_text.replace("&", " and ").replace("'", ""))


@lru_cache(maxsize=1 << 17)
def make_name_key(name: str) -> str:
    """Return a key that is equal for "Björk" and "bjork ", or "The Beatles" and "beatles"."""
    words = split_words(_ARTICLE_OR_CONJUNCTION.sub(" ", normalize_name(name)))
    return "".join(words) or name.strip()


def find_exact_matches(name: str, artists: Iterable[Artist]) -> list[Artist]:
    """Return the `artists` whose name has the same key as `name`.

    A literal match wins unless `name` may abbreviate another: "The Band" rules out "Band", but
    "beatles" does not rule out "The Beatles", nor "Pink" the equally long "P!nk".
    """
    key_matches = [
        artist for artist in artists if make_name_key(artist.name) == make_name_key(name)
    ]
    literal_matches = [
        artist
        for artist in key_matches
        if fold_text(artist.name).split() == fold_text(name).split()
    ]
    is_full_name = all(
        len(artist.name) <= len(name.strip())
        and not _STYLIZED_LETTER.search(fold_text(artist.name))
        for artist in key_matches
        if artist not in literal_matches
    )
    return literal_matches if literal_matches and is_full_name else key_matches


def find_near_matches(name: str, options: Iterable[str], max_count: int = 3) -> list[str]:
    """Return up to `max_count` of `options` that resemble `name`, the most similar first."""
    from rapidfuzz import fuzz, process

    matches = process.extract(
        name,
        sorted(set(options)),
        scorer=fuzz.WRatio,
        processor=fold_text,
        score_cutoff=MIN_NEAR_MATCH_SCORE,
    )
    return [option for option, _, _ in matches[:max_count]]


def format_suggestions(name: str, options: Iterable[str]) -> str:
    """Return a "Did you mean" sentence to append to a message, or "" without a near match."""
    quoted_matches = [f'"{option}"' for option in find_near_matches(name, options)]
    return f" Did you mean {' or '.join(quoted_matches)}?" if quoted_matches else ""


def compile_folded(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` for folded text, in which kana and Hangul are decomposed."""
    return re.compile(_ACCENTS.sub("", unicodedata.normalize("NFKD", pattern)))
