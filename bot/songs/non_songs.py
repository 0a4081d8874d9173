"""Titles of tracks that are not songs: skits, silence, speech, intros and interludes."""

from bot.model import Track
from bot.songs.generic import INTERLUDE_WORDS
from bot.songs.names import compile_folded, normalize_name
from bot.songs.titles import MAX_TITLE_LENGTH, MOVEMENT, parse_title, strip_labels

MIN_NAMED_INTRO_DURATION_MS = 120_000

_NON_SONG_TITLE = compile_folded(
    r"^skit\b|\bskit$|\b(?:minutes?|seconds?)(?: of)? silence\b|^[\[(](?:silence|blank)[\])]$"
    r"|\bsilent track\b|(?:^|: |- |\()side (?:one|two|[ab12])\)?$|continuous (?:dj )?mix"
    r"|^(?:band|stage) (?:intro|announcement|banter)|^crowd noise$"
    r"|^interview (?:with|by|part|\d)|(?:'s|radio|bbc|\d{4}) interview\b|^interview$"
    r"|^entrevista (?:com|con)\b"
)
_INTERLUDE_WORD = compile_folded(rf"\b(?:{INTERLUDE_WORDS}|introductions)\b|^(?:applause|tuning)$")
# The word is the whole title, ends it, or is its label: "Outro 2", "Sea Interlude", "Sea (Intro)".
_INTERLUDE_TITLE = compile_folded(
    rf"\b(?:{INTERLUDE_WORDS})(?: (?:no\. ?|pt\. ?|#)?(?:\d+|[ivx]+))?"
    r"(?:[)\].]|\s*$|\s+[(\[])"
)
# The word describes an edit ("Without Intro"), or is Portuguese for "other" ("Amor de Outro").
_OTHER_MEANING = compile_folded(
    r"(?:\(|- )(?:no|with|without|includes)\b[^()]{0,30}\b(?:intro|outro|interlude)\)?$|"
    r"\b(?:o|um|de|do|no|ao|pro|pra|para|com|em|por|e|ou|ser|sou|nem|sem|tem) outro\b"
    r"|^outro (?!(?:\d|[ivx]+\b))[a-z]"
)


def is_non_song_title(title: str) -> bool:
    return bool(_NON_SONG_TITLE.search(normalize_name(title[:MAX_TITLE_LENGTH])))


def has_interlude_word(title: str) -> bool:
    normalized_title = normalize_name(title[:MAX_TITLE_LENGTH])
    return bool(_INTERLUDE_WORD.search(_OTHER_MEANING.sub("", normalized_title)))


def is_interlude(track: Track) -> bool:
    """Return whether the title of `track` declares it an intro, an outro or an interlude.

    A full-length track is a song if its own name follows the word ("Intro: Singularity"), or if
    the interlude is only one part of a medley.
    """
    if not has_interlude_word(track.title) or MOVEMENT in parse_title(track.title).marks:
        return False
    if track.duration_ms and track.duration_ms < MIN_NAMED_INTRO_DURATION_MS:
        return True
    parts = normalize_name(strip_labels(track.title)).split("/")
    return all(map(_INTERLUDE_TITLE.search, parts))
