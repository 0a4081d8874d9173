"""Fakes of the services other than Spotify, with the real ones' validation and defects.

They read these fields of FakeData:

    deezer_ranks      {artist: {title: rank}}
    deezer_namesakes  the same, for other artists of those names, who have more fans
    related           {artist: [artist]} on Deezer
    lyrics            {title: text or None}
    played_with       {title: [(credit, title, score)]} on Labs
    similar_artists   {artist: {artist: score}} on Labs
    labs_algorithms   the valid names, if not DEFAULT_ALGORITHM
"""

import re
import unicodedata
import uuid
from functools import cache

from tests.support.fake_data import GENRES
from tests.support.responses import Response

DEFAULT_ALGORITHM = (
    "session_based_days_9000_session_300_contribution_5_threshold_15_limit_50_skip_30"
)
NOT_FOUND = {"statusCode": 404}


def answer_source(fake_data, request):
    if not request.headers.get("User-Agent", "").startswith("library-bot/"):
        raise Response(403, "An application User-Agent is required")
    body = _HANDLERS[request.service](fake_data, request, request.path.strip("/").split("/"))
    if body is None:
        raise Response(404, NOT_FOUND)
    return body


def _handle_reccobeats(fake_data, request, path):
    query = request.query
    if int(query.get("size", 0)) > 50 or len(ids := query.get("ids", "").split(",")) > 40:
        raise Response(400, {"status": 4004})
    match path:
        case ["track"]:
            rows = [_make_track_row(fake_data, id_) for id_ in ids if id_ in fake_data.popularity]
        case ["audio-features"]:
            features = fake_data.features
            rows = [_make_row("track", id_) | features[id_] for id_ in ids if id_ in features]
            rows += [{"isrc": i} | row for i in ids for row in fake_data.isrc_features.get(i, [])]
        case ["artist", "search"]:
            text, artists = query["searchText"].lower(), fake_data.artists.values()
            rows = [_make_artist_row(a) for a in artists if text in a["name"].lower()]
        case ["artist"]:
            rows = [_make_artist_row(fake_data.artists[i]) for i in ids if i in fake_data.artists]
        case ["artist", artist_uuid, "track"]:
            artist = fake_data.artists[artist_uuid.removeprefix("uuid-")]
            page, size = int(query["page"]), int(query["size"])
            ids = [id_ for id_ in fake_data.features if artist in fake_data.tracks[id_]["artists"]]
            rows = [_make_track_row(fake_data, id_) for id_ in ids[page * size :][:size]]
            return {"content": rows, "totalPages": -(-len(ids) // size)}
        case _:
            return None
    return {"content": rows[::-1]}  # not in the order of the request


def _make_row(kind, id_):
    return {"id": f"uuid-{id_}", "href": f"https://open.spotify.com/{kind}/{id_}"}


def _make_artist_row(artist):
    return _make_row("artist", artist["id"]) | {"name": artist["name"]}


def _make_track_row(fake_data, id_):
    track = fake_data.tracks[id_]
    return _make_row("track", id_) | {
        "trackTitle": track["name"],
        "artists": [_make_artist_row(artist) for artist in track["artists"]],
        "durationMs": track["duration_ms"],
        "popularity": fake_data.popularity.get(id_, 0),
    }


def _handle_deezer(fake_data, request, path):
    """Errors have HTTP 200, and `top` is not sorted by rank."""
    names = dict.fromkeys([*fake_data.deezer_ranks, *fake_data.related])
    entries = [
        (name, 9, fake_data.deezer_ranks.get(name, {}), fake_data.related.get(name, []))
        for name in names
    ]
    entries += [
        (name, 9000, ranks, ["Related To The Namesake"])
        for name, ranks in fake_data.deezer_namesakes.items()
    ]
    limit = int(request.query.get("limit", 5))
    match path:
        case ["search", "artist"]:
            rows = [{"id": 99_999, "name": request.query["q"] + " Tribute", "nb_fan": 99}] + [
                {"id": id_, "name": name, "nb_fan": fan_count}
                for id_, (name, fan_count, _, _) in enumerate(entries, 1)
                if name == request.query["q"]
            ]
        case ["artist", id_, "top"] if int(id_) <= len(entries):
            ranks = sorted(entries[int(id_) - 1][2].items())
            rows = [{"title": title, "rank": rank} for title, rank in ranks][: min(limit, 100)]
        case ["artist", id_, "related"] if int(id_) <= len(entries):
            rows = [{"id": 99_999, "name": name} for name in entries[int(id_) - 1][3]][:limit]
        case _:
            return {"error": {"type": "DataException", "message": "no data", "code": 800}}
    return {"data": rows, "total": len(rows)}


def _handle_lrclib(fake_data, request, path):
    query = request.query
    has_names = query.get("track_name", "").strip() and query.get("artist_name", "").strip()
    if not has_names or not 1 <= float(query.get("duration", 1)) <= 3600:
        raise Response(400, {"statusCode": 400, "name": "ValidationError"})
    if path == ["get"] and query["track_name"] in fake_data.lyrics and "album_name" not in query:
        return {"plainLyrics": fake_data.lyrics[query["track_name"]], "instrumental": False}
    return None


def _handle_musicbrainz(fake_data, request, path):
    resources = request.values["resource"]
    urls = [
        {"resource": url, "relations": [{"artist": {"id": _generate_mbid(artist["name"])}}]}
        for url in resources[:100]
        if (artist := fake_data.artists.get(url[-22:]))
    ]
    return {"urls": urls} if len(resources) > 1 else next(iter(urls), None)


def _handle_listenbrainz(fake_data, request, path):
    def make_row(mbid):
        genre = {"tag": GENRES[sum(mbid.encode()) % len(GENRES)], "count": 3, "genre_mbid": "x"}
        return {"artist_mbid": mbid, "tag": {"artist": [{"tag": "seen live", "count": 9}, genre]}}

    if path != ["metadata", "artist"]:
        return None
    return [make_row(mbid) for mbid in request.query["artist_mbids"].split(",")]


def _handle_labs(fake_data, request, path):
    recordings = _index_recordings(fake_data)
    match path:
        case ["acr-lookup", "json"]:
            # The whole credit must match. Of equal queries, only the last gets a row.
            indexes = {
                _generate_mbid(query["artist_credit_name"] + query["recording_name"]): index
                for index, query in enumerate(request.json())
            }
            return [
                {"index": index, "recording_mbid": mbid}
                | {"artist_mbids": [_generate_mbid(a["name"]) for a in tracks[0]["artists"]]}
                for mbid, index in indexes.items()
                if (tracks := recordings.get(mbid))
            ]
        case ["spotify-id-from-mbid", "json"]:
            return [
                row | {"spotify_track_ids": [track["id"] for track in tracks]}
                for row in request.json()
                for tracks in [recordings.get(row["recording_mbid"], [])]
            ]
        case ["similar-recordings", "json"]:

            def get_neighbors(mbid):
                title = _get_recording_title(recordings[mbid][0]) if mbid in recordings else None
                return [
                    ({"artist_credit_name": credit, "recording_name": name}, score)
                    for credit, name, score in fake_data.played_with.get(title, [])
                ]

            return _find_similar_rows(fake_data, request, "recording_mbids", get_neighbors)
        case ["similar-artists", "json"]:
            neighbors_by_mbid = {
                _generate_mbid(artist): [({"name": name}, score) for name, score in scores.items()]
                for artist, scores in fake_data.similar_artists.items()
            }
            return _find_similar_rows(
                fake_data, request, "artist_mbids", lambda mbid: neighbors_by_mbid.get(mbid, [])
            )
    return None


def _index_recordings(fake_data):
    """Group the tracks by MBID. As in MusicBrainz, guests are in the credit."""
    recordings = {}
    for track in fake_data.tracks.values():
        lead, *guests = (artist["name"] for artist in track["artists"])
        credit = f"{lead} feat. {' & '.join(guests)}" if guests else lead
        mbid = _generate_mbid(credit + _get_recording_title(track))
        recordings.setdefault(mbid, []).append(track)
    return recordings


def _get_recording_title(track):
    return track["name"].split(" - ")[0].split(" (feat. ")[0]


@cache
def _generate_mbid(name):
    key = re.sub(r"\W", "", unicodedata.normalize("NFKD", name)).casefold()
    return str(uuid.uuid5(uuid.NAMESPACE_URL, key))


def _find_similar_rows(fake_data, request, seed_field, get_neighbors):
    """Every copy of a neighbor that several seeds share has the last seed's id and score.

    Rows are unsorted, the best one is repeated, and one has null names.
    """
    algorithms = fake_data.labs_algorithms or [DEFAULT_ALGORITHM]
    query = request.json()[0] if request.body else request.query
    if query.get("algorithm") not in algorithms or (not request.body and "count" in query):
        names = ", ".join(f"&#39;{name}&#39;" for name in algorithms)
        raise Response(400, f"<p>{query.get('algorithm')} is invalid; permitted: {names}</p>")
    count = int(request.query.get("count", 100))
    triples = [
        (fields, score, seed)
        for seed in (query if request.body else request.values)[seed_field]
        for fields, score in sorted(get_neighbors(seed), key=lambda pair: -pair[1])[:count]
    ]
    last = {repr(fields): {"score": s, "reference_mbid": seed} for fields, s, seed in triples}
    rows = [fields | last[repr(fields)] for fields, _, _ in triples]
    null_rows = [row | dict.fromkeys(triples[0][0]) for row in rows[:1]]
    return rows[::-1] + rows[:1] + null_rows


_HANDLERS = {
    "reccobeats": _handle_reccobeats,
    "deezer": _handle_deezer,
    "lrclib": _handle_lrclib,
    "musicbrainz": _handle_musicbrainz,
    "listenbrainz": _handle_listenbrainz,
    "listenbrainz_labs": _handle_labs,
}
