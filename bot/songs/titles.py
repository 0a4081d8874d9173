"""Parsing of a track title into the song's names and the marks of its labels."""

import re
from functools import lru_cache
from typing import NamedTuple

from bot.songs.classical import convert_roman_numeral, parse_movement_names
from bot.songs.generic import is_generic_title
from bot.songs.names import fold_text, normalize_name, split_words
from bot.songs.versions import (
    UNBRACKETED_LABEL,
    VARIANT,
    VERSION_TYPES,
    is_dated_performance,
    parse_label,
)

MAX_TITLE_LENGTH = 500
MIN_TRUNCATED_WORD_COUNT = 6
MASK = "_"  # stands for the asterisks of a censored word in a name

# Marks that come from the title itself, in addition to those of `parse_label`.
MOVEMENT = "movement"  # has a classical catalog number
GENERIC = "generic"  # "Untitled", "Allegro"
GENERIC_ENDING = "generic ending"  # "Concerto in D: Allegro", which one work can have twice

_BRACKET = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_OTHER_BRACKETS = str.maketrans("【〔〈《{<】〕〉》}>〜‐", "(((((())))))~-")
# Japanese releases enclose a label in dashes or tildes: "Song -Instrumental-".
_ENCLOSED_LABEL = re.compile(r"(?<=.)([-~])([^-~]+)\1(?=\s*(?:$|[(\[]))")
_DASH = re.compile(r"\s+-+\s+")
_FEATURING = re.compile(r"\s(?:feat\.|ft\.|featuring)\s.*")
_ROLE = re.compile(r"^(?:intro|outro|interlude|medley)\s*:\s*(?=\S)")
_NUMERALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPELLINGS = (
    {"pt": "part", "pts": "part", "parts": "part", "mr": "mister", "dr": "doctor", "n": "and"}
    | {"thru": "through", "u": "you", "nite": "night", "til": "until", "till": "until"}
    | {"pra": "para", "parte": "part"}
    | {word: str(value) for value, word in enumerate(_NUMERALS, 1)}
)
_YEAR_OF_REMAKE = re.compile(r"(.+) '(\d\d)")
_PART = re.compile(
    rf"(?:(?:parts?|parte|partie|teil|pts?|no|vol|chapter|act|movement|phase|часть)\b\.? ?#?"
    rf"(?:\d+|[ivx]+|{'|'.join(_NUMERALS)})\b|(?:#?\d{{1,2}}|[ivx]+)$)"
)
_UNNUMBERED_ENDING = re.compile(r"(?::|\s-)\s(?!(?:no\. ?)?(?:\d+|[ivx]+)\b)([^:-]+)$")
_LATIN = re.compile(r"[\x00-\u024f]*")
_MASKED = re.compile(r"(?<=\w)\*+(?=[\w*])|(?<=\w)\*{2,}")


class Title(NamedTuple):
    """A parsed title. Two titles match if they share a name with compatible qualifiers."""

    names: tuple[tuple[str, str], ...]  # (name, qualifier), the primary name first
    marks: frozenset[str]
    words: tuple[str, ...] = ()  # of the primary name

    @property
    def key(self) -> str:
        return self.names[0][0]

    @property
    def version_types(self) -> frozenset[str]:
        return self.marks.intersection(VERSION_TYPES)


class _Label(NamedTuple):
    """The text of a bracket or a suffix, which is a version label or a subtitle."""

    text: str
    is_dashed: bool


@lru_cache(maxsize=1 << 18)
def parse_title(title: str) -> Title:
    base, labels = _split_title(normalize_name(title[:MAX_TITLE_LENGTH]))
    subtitles, marks = _parse_labels(labels)
    full_title = " - ".join([base, *(label.text for label in subtitles if label.is_dashed)])
    if is_generic_title(base):
        marks.add(GENERIC)
    elif (ending := _UNNUMBERED_ENDING.search(full_title)) and is_generic_title(ending[1]):
        marks.add(GENERIC_ENDING)
    if names := parse_movement_names(full_title):
        return Title(tuple(names), frozenset({*marks, MOVEMENT}))

    parts = [label for label in subtitles if _PART.match(label.text)]
    base = " ".join([base, *(label.text for label in parts)])
    subtitles = [label for label in subtitles if label not in parts]
    if any(is_dated_performance(*label) for label in subtitles):
        marks.add("live")
    elif any(label.is_dashed for label in subtitles):  # more likely a label than a subtitle
        marks.add(VARIANT)
    words = _normalize_words(base)
    names = _make_names(base, "".join(words), [label.text for label in subtitles])
    return Title(tuple(names), frozenset(marks), words)


def _split_title(normalized_title: str) -> tuple[str, list[_Label]]:
    """Return the base title and its labels."""
    text = _ENCLOSED_LABEL.sub(_bracket_enclosed_label, normalized_title.translate(_OTHER_BRACKETS))
    # A leading bracket is part of the base title: "(Just Like) Starting Over".
    prefix = match[0] if (match := _BRACKET.match(text)) else ""
    text = text.removeprefix(prefix)
    if prefix and parse_label(text.lstrip(" -")) is None:
        text = text.lstrip(" -")
    labels: list[_Label] = []
    while brackets := _BRACKET.findall(text):
        labels += [_Label(bracket.strip(), False) for bracket in brackets]
        text = _BRACKET.sub(" ", text)
    base, *suffixes = _DASH.split(text.rstrip())
    labels += [_Label(suffix, True) for suffix in suffixes]
    base = _FEATURING.sub("", base).strip()
    if match := UNBRACKETED_LABEL.search(base):
        labels.append(_Label(match[1], True))
        base = base[: match.start()]
    return f"{prefix} {base}".strip(), labels


def _bracket_enclosed_label(match: re.Match[str]) -> str:
    return match[0] if parse_label(match[2].strip()) is None else f" ({match[2]})"


def _parse_labels(labels: list[_Label]) -> tuple[list[_Label], set[str]]:
    """Return the `labels` that are subtitles, and the marks of the others."""
    marks: set[str] = set()
    subtitles = []
    for label in labels:
        label_marks = parse_label(label.text)
        if label.is_dashed and label.text.startswith("live "):  # in brackets it may be a subtitle
            marks |= {"live", *(label_marks or ())}
        elif label_marks is None:
            subtitles.append(label)
        elif not (VARIANT in label_marks and _PART.match(label.text)):
            marks |= label_marks
    return subtitles, marks


def _make_names(base: str, base_key: str, subtitles: list[str]) -> list[tuple[str, str]]:
    """Return each (name, qualifier) under which an edition may list the song."""
    qualifier = make_title_key(" ".join(subtitles)) if subtitles else ""
    names = [(base_key or base, qualifier)]
    if qualifier:
        names.append((make_title_key(" ".join([base, *subtitles])), ""))
    # "(Just Like) Starting Over" is also "Starting Over"; "Intro: Singularity", "Singularity".
    short_base = _ROLE.sub("", _BRACKET.sub("", base))
    if short_base != base and (short_key := make_title_key(short_base)):
        names.append((short_key, qualifier or make_title_key("".join(_BRACKET.findall(base)))))
    # "Blue Monday '88" is "Blue Monday", but "Class of '99" is not "Class of '09".
    if remake := _YEAR_OF_REMAKE.fullmatch(base):
        names.append((make_title_key(remake[1]), remake[2]))
    # Editions drop a leading "The". In a short title it is significant: "The One" is not "One".
    words = split_words(base)
    if words[:1] == ["the"] and len(words) > 2:
        names.append((base_key.removeprefix("the"), qualifier))
    # A title in another script is often followed by the English title that other editions use.
    if subtitles and not _LATIN.fullmatch(base):
        translations = filter(_LATIN.fullmatch, subtitles[-1].split("/"))
        names += [(key, "=") for key in map(make_title_key, translations) if key]
    # Editions truncate a long title. A number or a slash indicates a sequel or a medley instead.
    if len(words) >= MIN_TRUNCATED_WORD_COUNT and not re.search(
        r"[\d/:,]|\b(?:part|pt|ii+)\b", base
    ):
        head, tail = words[:MIN_TRUNCATED_WORD_COUNT], words[MIN_TRUNCATED_WORD_COUNT:]
        names.append(("~" + make_title_key(" ".join(head)), "~" + make_title_key(" ".join(tail))))
    return names


def _normalize_words(text: str) -> tuple[str, ...]:
    text = re.sub(r"(?<=\w\w)in'(?!\w)", "ing", text)
    if "*" in text:
        text = _MASKED.sub(MASK, text)
    words = [_SPELLINGS.get(word, word) for word in split_words(text)]
    return tuple(
        convert_roman_numeral(word) if previous == "part" or word in ("ii", "iii", "iv") else word
        for previous, word in zip(["", *words], words, strict=False)
    )


def make_title_key(normalized_text: str) -> str:
    """Return `normalized_text` without punctuation, with abbreviations and numerals unified."""
    return "".join(_normalize_words(normalized_text))


def are_qualifiers_compatible(first: str, second: str) -> bool:
    """Return whether two numbers are equal, or else whether one qualifier starts the other."""
    if first.isdigit() and second.isdigit():
        return first == second
    return first.startswith(second) or second.startswith(first)


def strip_labels(title: str) -> str:
    """Return `title` as other services list it: "Imagine" for "Imagine - Remastered 2010"."""

    def is_subtitle(text: str) -> bool:
        return parse_label(fold_text(text)) is None

    text = _BRACKET.sub(
        lambda match: match[0] if match.start() == 0 or is_subtitle(match[1]) else "",
        title[:MAX_TITLE_LENGTH],
    )
    base, *suffixes = _DASH.split(text)
    return " - ".join([base, *filter(is_subtitle, suffixes)])
