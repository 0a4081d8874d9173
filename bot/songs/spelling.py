"""Detection of two spellings of one title. Words are normalized, as in `Title.words`."""

import re
from collections.abc import Sequence

MIN_NAME_LENGTH = 5
MIN_CONTENT_LENGTH = 9
MIN_LONG_NAME_LENGTH = 14
MAX_NAME_LENGTH = 60
SAME_MASTER_TOLERANCE_MS = 2_000
SAME_TAKE_TOLERANCE_RATIO = 0.03

_ARTICLES = "the a an o os um uma el la los las le les un une il lo der das ein eine"
_PREPOSITIONS = "of in on de da dos du di del des na nas nos em en"
_FUNCTION_WORDS = frozenset(f"{_ARTICLES} {_PREPOSITIONS}".split())
# Function words in Portuguese or German, but content words in English.
_AMBIGUOUS_WORDS = frozenset({"no", "do", "as", "die"})
_NON_ENGLISH_WORDS = _FUNCTION_WORDS - {"the", "a", "an", "of", "in", "on"}
_HOMOPHONE_LETTERS = str.maketrans("zyj", "sig")
# In a syllabic or logographic script, one character is a different word and not a typo.
_ALPHABETIC_NAME = re.compile(rf"[\x00-\u052f]{{{MIN_NAME_LENGTH},{MAX_NAME_LENGTH}}}")


def make_spelling_keys(words: Sequence[str]) -> set[str]:
    """Return keys of which two spellings of a title share one: each omits a letter or a word.

    This is the symmetric deletion method, which finds near matches without comparing all pairs.
    """
    name = "".join(words)
    if not _ALPHABETIC_NAME.fullmatch(name):
        return set()
    keys = {name[:index] + name[index + 1 :] for index, char in enumerate(name) if char.isalpha()}
    return keys | {name, "".join(_get_content_words(words))}


def are_spelling_variants(
    first: Sequence[str], second: Sequence[str], durations_ms: tuple[int | None, int | None]
) -> bool:
    """Return whether the words `first` and `second`, which share a spelling key, are one title.

    The more likely the difference is to change the meaning, the closer `durations_ms` must be.
    """
    first_ms, second_ms = durations_ms
    gap_ms = abs(first_ms - second_ms) if first_ms and second_ms else float("inf")
    content_words = _get_content_words(first)
    if content_words == _get_content_words(second):
        is_specific = len(content_words) >= 2 and len("".join(content_words)) >= MIN_CONTENT_LENGTH
        return is_specific or gap_ms <= SAME_MASTER_TOLERANCE_MS
    if len(first) != len(second):
        return len("".join(first)) >= MIN_LONG_NAME_LENGTH and gap_ms <= SAME_MASTER_TOLERANCE_MS

    different_pairs = [pair for pair in zip(first, second, strict=True) if pair[0] != pair[1]]
    shorter, longer = sorted(different_pairs[0], key=len)
    # Short words are keys, numerals and pronouns: "in C", "Part VI", "Me" and "We".
    if len(different_pairs) > 1 or len(longer) < 4 or not (shorter + longer).isalpha():
        return False
    if shorter.translate(_HOMOPHONE_LETTERS) == longer.translate(_HOMOPHONE_LETTERS):
        return True
    if shorter[0] != longer[0] or re.fullmatch("[ivxl]+", longer):
        return False
    if len("".join(first)) >= MIN_LONG_NAME_LENGTH and len(longer) >= 6:
        return True
    # An added last letter is often an inflection: "Believe" and "Believer".
    if len(shorter) >= 6 and not longer.startswith(shorter):
        return gap_ms <= max(SAME_MASTER_TOLERANCE_MS, SAME_TAKE_TOLERANCE_RATIO * (first_ms or 0))
    return gap_ms <= SAME_MASTER_TOLERANCE_MS


def _get_content_words(words: Sequence[str]) -> list[str]:
    """Drop articles and prepositions. The last word always stays: "Hold On", "Prelude in A"."""
    is_english = _NON_ENGLISH_WORDS.isdisjoint(words) and _AMBIGUOUS_WORDS.isdisjoint(words[1:-1])
    ignored_words = _FUNCTION_WORDS if is_english else _FUNCTION_WORDS | _AMBIGUOUS_WORDS
    return [
        word
        for word, next_word in zip(words, [*words[1:], ""], strict=True)
        if word not in ignored_words or next_word in ("", "major", "minor", "flat", "sharp")
    ]
