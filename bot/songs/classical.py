"""Canonical names for classical movements, whose titles differ between record labels."""

import re

from bot.songs.names import split_words

_CATALOG_NUMBER = re.compile(
    r"\b(op|opus|woo|hess|bwv|kv|k|rv|hwv|d|s|l|hob\.? ?[ivx]+[ab]?)[.:]? ?(\d+[a-z]?)\b"
    r"(?:(?:,? ?(?:no|nr)\.? ?|/)(\d+))?"
)
_WORK_NUMBER = re.compile(r"\b(?:no|nr)\.? ?(\d+)")
_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_MOVEMENT = re.compile(
    rf"(?:no|nr|var|variation|variatio)\b\.? ?(\d+|{_ROMAN})\b"
    rf"|(\d+|{_ROMAN})(?:[a-e]?[.,:](?!\d)|(?<=[ivx]{{2}}) )"
)
_NICKNAME = re.compile(r'"[^"]*"')


def convert_roman_numeral(token: str) -> str:
    """Return `token` in digits if it is a Roman numeral, otherwise unchanged."""
    if not re.fullmatch(_ROMAN, token):
        return token
    values = [{"i": 1, "v": 5, "x": 10, "l": 50}[letter] for letter in token]
    next_values = [*values[1:], 0]
    return str(
        sum(
            -value if value < next_value else value
            for value, next_value in zip(values, next_values, strict=True)
        )
    )


def parse_movement_names(folded_title: str) -> list[tuple[str, str]]:
    """Return (name, qualifier) pairs for `folded_title`, or [] if it has no catalog number."""
    catalog_match = _CATALOG_NUMBER.search(folded_title)
    # A lone letter and a number ("Vitamin D 3") is a catalog number only with a period.
    if not catalog_match or (len(catalog_match[1]) == 1 and "." not in catalog_match[0][:2]):
        return []
    prefix, suffix = folded_title[: catalog_match.start()], folded_title[catalog_match.end() :]
    work_number = _WORK_NUMBER.search(prefix)
    system = {"opus": "op", "kv": "k"}.get(catalog_match[1], "".join(split_words(catalog_match[1])))
    piece_number = catalog_match[3] or (work_number[1] if work_number else "")
    work_keys = [f"{system}{catalog_match[2]}/{piece_number}"]
    if catalog_match[3] and work_number:  # "Sonata No. 14, Op. 27" with or without its "No. 2"
        work_keys.append(f"{system}{catalog_match[2]}#{work_number[1]}")
    elif work_number:
        work_keys.append(f"{system}{catalog_match[2]}#{piece_number}")

    parts = re.split(r":|\s-\s", suffix, maxsplit=1)
    movement = (parts[1] if parts[1:] else _NICKNAME.sub("", suffix)).strip(" :-,")
    if not movement and ":" in prefix:  # "Beethoven: Symphony No. 5: I. Allegro, Op. 67"
        movement = prefix.rpartition(":")[2].strip()
    number_match = _MOVEMENT.match(movement)
    position = convert_roman_numeral(number_match[1] or number_match[2]) if number_match else ""
    # Compare stems, because one label's "Overtura" is another's "Overture".
    heading = "".join(
        word[:5] for word in split_words(movement[number_match.end() if number_match else 0 :])[:6]
    )
    names = [(f"{work_key} {position}", "") for work_key in work_keys if position]
    return names + [
        (f"{work_key} {heading}", position) for work_key in work_keys if heading or not position
    ]
