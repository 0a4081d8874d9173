"""The keywords of a song's lyrics."""

import re
from functools import cache, lru_cache
from sys import intern
from typing import Any

_TOKEN = re.compile(r"\w{2,}")


@cache
def _load_stop_words() -> Any:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return set(ENGLISH_STOP_WORDS)


@lru_cache(maxsize=1 << 12)
def extract_keywords(lyrics: str) -> tuple[str, ...]:
    """Return the RAKE keywords of `lyrics`, sorted so that the lyrics cannot be rebuilt."""
    if not lyrics:
        return ()
    from rake_nltk import Rake

    rake = Rake(stopwords=_load_stop_words(), sentence_tokenizer=str.splitlines)
    rake.extract_keywords_from_text(lyrics)
    return tuple(sorted(map(intern, _TOKEN.findall(" ".join(rake.get_word_degrees())))))
