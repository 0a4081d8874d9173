"""The mapping from column names and JSON keys to fields, for every supported layout.

Exportify's translations are those of https://github.com/watsonbox/exportify.
"""

import re
import unicodedata
from collections.abc import Sequence

# Case, accents, spaces and punctuation are ignored. Of two names in one header, the earlier wins.
_NAMES = {
    "id": "track_id|Track URI|رابط الأغنية (URI)|Track-URI|URI κομματιού|"
    "URI de la canción|URI du titre|URI della traccia|トラックURI|Nummer URI|"
    "URI da faixa|Låtens URI|Parça URI|Spotify ID|Spotify Track Id|"
    "Spotify URI|spotify_track_uri|uri|id",
    "link": "Spotify URL|Spotify Link|Track URL|Song URL|Track Link|url|link",
    "title": "title|Track Name|اسم الأغنية|Track-Name|Όνομα κομματιού|"
    "Nombre de la canción|Nom du titre|Nome della traccia|トラック名|Nummernaam|"
    "Nummmernaam|Nome da faixa|Låtens namn|Parça Adı|song|song_name|"
    "track_title|Song Title|master_metadata_track_name|Content Name|recording_name|Titel|Songtitel|"
    "Lied|Titre|Morceau|Chanson|Título|Canción|Faixa|Titolo|Brano|Tytuł|Utwór|Název|Låt|Şarkı|"
    "Название|Песня|Трек|Назва|曲名|タイトル|歌曲|歌名|歌曲名|제목|곡명|track|name|Nom|Nombre|Nome|Naam|名前|"
    "Track Description",
    "artists": "artist|Artist Name(s)|أسماء الفنانين|Künstlername(n)|"
    "Όνομα/τα καλλιτέχνη|Nombre(s) del artista|Nom(s) de l'artiste|"
    "Nome dell'artista|アーティスト名|Naam van artiest|Nome(s) do artista|"
    "Artistens namn|Sanatçı Adı|artists|artist_name|artist(s)_name|"
    "track_artist|Artist Names|Artist(s)|Artist Name 1|master_metadata_album_artist_name|"
    "artist_credit_name|Performer|Band|Singer|Interpret|Interpreten|Künstler|Künstler:in|Artiste|"
    "Artistes|Interprète|Artista|Artistas|Artiest|Wykonawca|Artysta|Sanatçı|Исполнитель|Артист|"
    "Виконавець|アーティスト|歌手|艺人|가수|아티스트|creator|Container Artist Name",
    "artist_ids": "artist_ids|artist_id|Artist URI(s)|Artist URI|روابط الفنانين (URI)|"
    "Künstler-URI(s)|URI καλλιτέχνη/ων|URI(s) del artista|URI(s) de l'artiste|URI dell'artista|"
    "アーティストURI|Artiest-URI|URI(s) do artista|Artistens URI|Sanatçı URI",
    "album_artists": "album_artists|album_artist|Album Artist Name(s)|Album Artist Name|"
    "أسماء فناني الألبوم|Album-Künstlername(n)|Όνομα/τα καλλιτέχνη άλμπουμ|"
    "Nombre(s) del artista del álbum|Nom(s) de l'artiste de l'album|Nome dell'artista dell'album|"
    "アルバムアーティスト名|Naam van artiest op het album|Nome(s) do artista do álbum|"
    "Albumartistens namn|Albümdeki Sanatçı Adı",
    "album_artist_ids": "album_artist_ids|album_artist_id|Album Artist URI(s)|Album Artist URI|"
    "روابط فناني الألبوم (URI)|Album-Künstler-URI(s)|URI καλλιτέχνη/ων άλμπουμ|"
    "URI(s) del artista del álbum|URI(s) de l'artiste de l'album|URI dell'artista dell'album|"
    "アルバムアーティストURI|Artiest-URI van het album|URI(s) do artista do álbum|"
    "Albumartistens URI|Albümdeki Sanatçı URI",
    "explicit": "explicit|is_explicit|track_explicit|صريح|Explizit|Ακατάλληλο|Explícito|Explicite|"
    "Esplicito|明示的な内容|Expliciet|Explícita|Açık İçerik",
    "album": "album|Album Name|اسم الألبوم|Album-Name|Όνομα άλμπουμ|Nombre del álbum|"
    "Nom de l'album|Nome dell'album|アルバム名|Naam van album|Nome do álbum|"
    "Albumets namn|Albüm Adı|track_album_name|Album Title|release_name|"
    "master_metadata_album_album_name|Альбом|アルバム|专辑|앨범",
    "album_id": "album_id|Album URI|رابط الألبوم (URI)|Album-URI|URI άλμπουμ|"
    "URI del álbum|URI de l'album|URI dell'album|アルバムURI|URI do álbum|"
    "Albumets URI|Albüm URI|track_album_id",
    "album_group": "album_group|album_type",
    "year": "release_date|Album Release Date|تاريخ إصدار الألبوم|"
    "Veröffentlichungsdatum des Albums|Ημερομηνία κυκλοφορίας άλμπουμ|"
    "Fecha de lanzamiento del álbum|Date de sortie de l'album|"
    "Data di rilascio dell'album|アルバム発売日|Releasedatum van het album|"
    "Data de lançamento do álbum|Albumets releasedatum|Albüm Çıkış Tarihi|"
    "Album Date|track_album_release_date|year|released_year|release_year|Track Year|"
    "Jahr|Année|Год",
    "duration_ms": "duration_ms|Track Duration (ms)|مدة الأغنية (بالمللي ثانية)|"
    "Track-Dauer (ms)|Διάρκεια κομματιού (ms)|Duración de la canción (ms)|"
    "Durée du titre (ms)|Durata della traccia (ms)|トラックの長さ（ミリ秒）|"
    "Nummerduur (ms)|Nummmerduur (ms)|Duração da faixa (ms)|Låtlängd (ms)|"
    "Parça Süresi (ms)|Total Time|Track Duration|Media Duration In Milliseconds|"
    "Duration Seconds|Time|duration|Dauer|Durée",
    "isrc": "ISRC",
    "term": "range",
    "rank": "rank",
    "popularity": "Popularity|الشعبية|Beliebtheit|Δημοτικότητα|Popularidad|Popularité|"
    "Popolarità|人気度|Populariteit|Popularidade|Popularitet|Popülerlik|"
    "track_popularity",
    "genres": "genres|Artist Genres|أنواع الفنان|Künstler-Genres|Είδη καλλιτέχνη|"
    "Géneros del artista|Genres de l'artiste|Generi dell'artista|アーティストジャンル|"
    "Genres van de artiest|Gêneros do artista|Artistens genrer|"
    "Sanatçı Türleri|genre|track_genre",
    "lyrics": "lyrics",
    "playlist": "playlist_id|pid",
    "playlist_name": "playlist_name|playlist",
    # A column of the first kind makes a table a history. One of the second kind may, by its values.
    "played_at": "played_at|listened_at|scrobbled_at|ts|endTime|uts|utc_time|Event Start Timestamp|"
    "Event End Timestamp|Event Timestamp|Date Played|Played On|Play Date Time|scrobble_time|"
    "scrobble_date|listen_date",
    "date": "timestamp|unix_timestamp|unixtime|datetime|date|Play Date|Date UTC|Time Played|played|"
    "Play Time|Start Time|Datum|Zeitpunkt|Fecha|Data|Дата",
    "played_ms": "ms_played|Play Duration Milliseconds",
    "played_seconds": "Listening Time|seconds_played",
    "play_count": "Play Count|Track Play Count|plays|scrobbles",
    # Columns that identify rows other than songs: see cleanup.EXCLUDED_VALUES.
    "content_type": "Content Type|Content Specific Type|Media Kind|Kind",
    "media_type": "Media Type",
    "event_type": "Event Type",
    "is_private": "incognito_mode",
    "is_podcast": "Podcast",
    "is_audiobook": "Audiobook",
    "is_movie": "Movie",
    "is_tv_show": "TV Show",
    "danceability": "Danceability|قابلية الرقص|Tanzbarkeit|Χορευτικότητα|Bailabilidad|"
    "Danseabilité|Ballabilità|ダンサビリティ|Dansbaarheid|Dançabilidade|Dansbarhet|"
    "Dans Edilebilirlik|Dance",
    "energy": "Energy|الطاقة|Energie|Ενέργεια|Energía|Énergie|Energia|エネルギー|Energi|Enerji",
    "key": "Key|المفتاح|Tonart|Τονικότητα|Tonalidad|Tonalité|Chiave|キー|Toonsoort|Tonalidade|Ton",
    "loudness": "Loudness|مستوى الصوت|Lautstärke|Ένταση|Volumen|Volume sonore|Volume|"
    "ラウドネス|Luidheid|Ljudstyrka|Ses Seviyesi|Loud (Db)",
    "mode": "Mode|النمط|Modus|Τρόπος|Modo|Modalità|モード|Läge|Mod",
    "speechiness": "Speechiness|محتوى الكلام|Sprachanteil|Ομιλητικότητα|Hablado|"
    "Parlabilité|Linguaggio parlato|スピーチ性|Spraakzaamheid|Oralidade|Talighet|"
    "Konuşma Oranı|Speech",
    "acousticness": "Acousticness|الطابع الصوتي|Akustik|Ακουστικότητα|Acústica|Acoustique|"
    "Acustica|アコースティック性|Akoestiek|Akustiklik|Acoustic",
    "instrumentalness": "Instrumentalness|الطابع الآلي|Instrumentalität|Οργανοκεντρικότητα|"
    "Instrumentalidad|Instrumental|Strumentalità|インストゥルメンタル性|"
    "Instrumentaliteit|Instrumentalidade|Instrumentalhet|Enstrümantalite",
    "liveness": "Liveness|الحيوية|Lebendigkeit|Ζωντάνια|Vivacidad|Vivacité|Vivacità|"
    "ライブ感|Levendigheid|Vivacidade|Livlighet|Canlılık|Live",
    "valence": "Valence|الإيجابية|Valenz|Θετικότητα|Valencia|Valenza|感情値|Valentie|"
    "Valência|Valens|Duygusallık|Happy",
    "tempo": "Tempo|الإيقاع|Ρυθμός|テンポ|BPM",
}
# (marker, name): field. In a header that has `marker`, `name` is that field, or none if empty.
_CONTEXTUAL_NAMES = {
    ("Playlist name", "Type"): "content_type",  # TuneMyMusic; elsewhere it can be the album's type
    ("Is User Initiated", "Last Played Date"): "played_at",  # Apple Music's Track Play History
    ("Persistent ID", "Track ID"): "",  # iTunes
    ("Bit Rate", "BPM"): "",  # iTunes; a tempo tag would prevent the lookup of all features
    ("Persistent ID", "BPM"): "",
}
# Files without a header: the field of each column. They are recognized by their play times.
HEADERLESS_LAYOUTS = (
    ("artist", "album", "title", "played_at"),  # lastfm-to-csv
    ("played_at", "title", "artist", "album", "", "", ""),  # lastexport.py
    ("artist", "title", "played_at"),
    ("played_at", "time", "artist", "title"),  # lastfm-backup-cli
)
# These columns hold one artist, or several joined by semicolons, unless the header has a marker of
# Chosic, Apple Music or iTunes.
_PLAIN_ARTIST_NAMES = frozenset(
    {"artist", "artists", "artist_name", "track_artist", "artistname", "artist name 1"}
    | {"master_metadata_album_artist_name"}
)
_COMMA_LAYOUT_MARKERS = frozenset({"camelot", "sortartist", "totaltime", "bitrate"})
_IGNORED_CHARACTERS = re.compile(r"(?<=^date)#.*|[\W_]")  # lastfmstats writes "Date#username"


def normalize_header(name: str) -> str:
    return _IGNORED_CHARACTERS.sub("", unicodedata.normalize("NFKD", name.strip().casefold()))


_FIELDS = {
    normalize_header(name): (field, preference)
    for field, names in _NAMES.items()
    for preference, name in enumerate(names.split("|"))
}


def find_all_columns(header: Sequence[str]) -> dict[str, list[int]]:
    """Return the indexes in `header` of each field's columns, the preferred one first."""
    names = list(map(normalize_header, header))
    overrides = {
        normalize_header(name): (field, -1)
        for (marker, name), field in _CONTEXTUAL_NAMES.items()
        if normalize_header(marker) in names
    }
    matches = [(overrides.get(name) or _FIELDS.get(name), i) for i, name in enumerate(names)]
    columns: dict[str, list[int]] = {}
    for (field, _), index in sorted((match, i) for match, i in matches if match and match[0]):
        columns.setdefault(field, []).append(index)
    if "artists" not in columns and "album_artists" in columns:
        columns["artists"] = columns["album_artists"]
    return columns


def find_columns(header: Sequence[str]) -> dict[str, int]:
    """Return the index in `header` of each field's preferred column."""
    return {field: indexes[0] for field, indexes in find_all_columns(header).items()}


def find_further_artist_columns(header: Sequence[str]) -> list[int]:
    """Return the indexes of YouTube Music's "Artist Name 2", "Artist Name 3" and so on."""
    matches = (re.fullmatch(r"artistname(\d{1,3})", normalize_header(name)) for name in header)
    numbered = sorted((int(match[1]), index) for index, match in enumerate(matches) if match)
    return [index for number, index in numbered if number > 1]


def joins_artists_with_commas(header: Sequence[str], artist_name: str) -> bool:
    """Return whether the column `artist_name` of `header` can hold "A, B" for two artists."""
    is_plain = artist_name.strip().lower() in _PLAIN_ARTIST_NAMES
    return not (is_plain and _COMMA_LAYOUT_MARKERS.isdisjoint(map(normalize_header, header)))
