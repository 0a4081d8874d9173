"""Titles that do not identify a song: "Untitled", "Track 4", "Intro", "Allegro"."""

from bot.songs.names import compile_folded, split_words

INTERLUDE_WORDS = (
    "intro|outro|interlude|interludio|interludium|introduction|introducao|introduccion"
    "|introduzione|intermission|vinheta|zwischenspiel|интро|аутро|интерлюдия|вступление"
    "|イントロ|アウトロ|インタールード|인트로|아웃트로|间奏"
)
_PLACEHOLDERS = (
    "untitled|unnamed|no title|sans titre|sin titulo|sem titulo|senza titolo|ohne titel"
    "|zonder titel|utan titel|bez tytulu|bez nazvu|isimsiz|без названия|无题|무제|제목 없음"
    "|タイトルなし|(?:hidden |bonus |secret )?track|faixa|pista|piste|instrumental|skit"
)
_MOVEMENTS = (
    "allegro|allegretto|adagio|adagietto|andante|andantino|largo|larghetto|lento|grave|presto"
    "|prestissimo|vivace|moderato|maestoso|scherzo|rondo|rondeau|finale|minuet|menuet|menuetto"
    "|minuetto|trio|aria|arioso|recitativo?|recitative|chorale?|chorus|coro|prelude|preludio"
    "|praeludium|fugue|fuga|allemande|allemanda|courante|corrente|sarabande|sarabanda|gigue|giga"
    "|gavotte|gavotta|bourree|siciliana|siciliano|overture|ouverture|sinfonia|intermezzo|toccata"
    "|variation|improvisation|movement|langsam|lebhaft|massig|schnell|lent|vif|modere"
    "|kyrie|gloria in excelsis|credo|sanctus|benedictus|agnus dei|prologue|epilogue"
    "|main title|end title|end credits"
)
_MODIFIERS = (
    "ma|non|troppo|tanto|molto|assai|con|brio|moto|fuoco|spirito|poco|un|piu|e|ed|sostenuto"
    "|cantabile|espressivo|grazioso|agitato|spiccato|staccato|affettuoso|tempo|di|sehr|tres"
    "|song|piece"
)
_NUMERAL = r"(?:no )?\d+|[ivx]+"
_HEAD = f"{_PLACEHOLDERS}|{_MOVEMENTS}|{INTERLUDE_WORDS}"
_GENERIC_TITLE = compile_folded(
    rf"(?:(?:{_NUMERAL}|{_MODIFIERS}) )*+(?:{_HEAD})(?: (?>(?:{_HEAD}|{_MODIFIERS}|{_NUMERAL})\b))*"
)


def is_generic_title(folded_title: str) -> bool:
    return bool(_GENERIC_TITLE.fullmatch(" ".join(split_words(folded_title))))
