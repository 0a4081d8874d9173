"""A fake of Spotify's Personal tier, with its limits, scopes and defects."""

import base64
import hashlib
import re
import secrets
from difflib import SequenceMatcher
from urllib.parse import parse_qsl, urlencode

from bot.songs.names import fold_text
from tests.support.responses import Response, create_error_response

LOGIN_LIFETIME_SECONDS = 181 * 86400


class Spotify:
    def __init__(self, fake_data):
        self.fake_data = fake_data
        self.serves_batches = True
        self.rotates_refresh_tokens = False
        self.ignores_private_flag = False  # the creation response still reports `public: false`
        self.has_playlist_dates = True
        self.max_page_size = 50  # a lower value gives short pages
        self.write_lag = 0  # seconds until an acknowledged write becomes readable
        self.consents, self.access, self.refresh = {}, {}, {}
        self._delayed_writes = []

    def handle_accounts_request(self, request):
        now = self.fake_data.clock.now()
        if request.path == "/authorize":
            query = request.query
            assert query["redirect_uri"].startswith("http://127.0.0.1:")
            self.consents[code := secrets.token_hex(8)] = query
            redirect_query = urlencode({"code": code, "state": query["state"]})
            return Response(302, "", {"Location": f"{query['redirect_uri']}?{redirect_query}"})

        form = dict(parse_qsl(request.body.decode()))
        grant = {"access_token": secrets.token_hex(16), "expires_in": 3600}
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        consent = self.consents.pop(form.get("code"), {})
        if consent.get("code_challenge") == base64.urlsafe_b64encode(digest).decode().strip("="):
            scope, ends_at = consent["scope"], now + LOGIN_LIFETIME_SECONDS
        else:
            scope, ends_at = self.refresh.get(form.get("refresh_token"), ("", 0))
        if ends_at <= now:
            return Response(400, {"error": "invalid_grant"})
        if consent or self.rotates_refresh_tokens:
            self.refresh.pop(form.get("refresh_token"), None)
            grant["refresh_token"] = secrets.token_hex(16)
            self.refresh[grant["refresh_token"]] = scope, ends_at
        self.access[grant["access_token"]] = scope, now + 3600
        return Response(200, grant | {"scope": scope})

    def handle_api_request(self, request):
        self.apply_due_writes()
        fake_data = self.fake_data
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        scopes, expires_at = self.access.get(token, ("", 0))
        if expires_at <= fake_data.clock.now():
            raise create_error_response(401)

        def require_scope(scope):
            if scope not in scopes.split():
                raise create_error_response(403, "Insufficient client scope")

        if request.query.get("market") == "from_token":
            require_scope("user-read-private")

        match request.method, *request.path.strip("/").split("/"):
            case "GET", "me":
                account = fake_data.account
                return {"id": account, "account_id": account, "display_name": "Robin"}
            case "GET", "me", "top", "tracks":
                require_scope("user-top-read")
                ids = fake_data.top[request.query["time_range"]]
                return self._create_page(request, ids, fake_data.tracks.get)
            case "GET", "me", "tracks":
                require_scope("user-library-read")
                return self._create_page(
                    request,
                    [*reversed(fake_data.liked)],
                    lambda id_: {"added_at": fake_data.liked[id_], "track": fake_data.tracks[id_]},
                )
            case "GET", "me", "library", "contains":
                require_scope("user-library-read")
                return [id_ in fake_data.liked for id_ in self._parse_library_ids(request)]
            case "PUT", "me", "library":
                require_scope("user-library-modify")
                ids, added_at = self._parse_library_ids(request), fake_data.format_now()
                self._schedule_write(lambda: fake_data.like_tracks(*ids, added_at=added_at))
                return ""
            case "DELETE", "me", "library":
                require_scope("user-library-modify")
                ids = self._parse_library_ids(request)
                self._schedule_write(lambda: [fake_data.liked.pop(id_, None) for id_ in ids])
                return ""
            case "GET", "me", "following":
                require_scope("user-follow-read")
                after = request.query.get("after")
                ids = fake_data.followed[fake_data.followed.index(after) + 1 if after else 0 :]
                page = self._create_page(request, ids, fake_data.artists.get)
                cursors = {"after": page["next"] and page["items"][-1]["id"]}
                return {"artists": page | {"cursors": cursors, "total": len(fake_data.followed)}}
            case "GET", "search":
                return self._search_catalog(request)
            case "GET", "artists", id_, "albums":
                albums = [fake_data.albums[album] for album in _get_row(fake_data.releases, id_)]
                albums.sort(key=lambda album: album["release_date"], reverse=True)
                albums.sort(key=lambda album: "asc".index(album["album_type"][0]))
                return self._create_page(request, albums, max_limit=10)
            case "GET", "artists", id_:
                return _get_row(fake_data.artists, id_)
            case "GET", "albums", id_, "tracks":
                return self._create_page(request, self._get_album_tracks(request, id_))
            case "GET", "albums" | "tracks" as kind, id_:
                return self._get_entity(request, kind, id_)
            case "GET", "albums" | "tracks" as kind if self.serves_batches:
                ids = _check_count(request.query["ids"].split(","), 20 if kind == "albums" else 50)
                known_ids = getattr(fake_data, kind)
                return {
                    kind: [
                        self._get_entity(request, kind, id_) if id_ in known_ids else None
                        for id_ in ids
                    ]
                }
            case "GET", "me", "playlists":
                require_scope("playlist-read-private")
                playlists = [
                    playlist
                    for playlist in fake_data.playlists.values()
                    if not playlist.get("collaborative") or "playlist-read-collaborative" in scopes
                ]
                return self._create_page(request, [None, *playlists])
            case "POST", "me", "playlists":
                require_scope("playlist-modify-private")
                name, is_public = request.json()["name"], request.json().get("public", True)
                playlist = fake_data.add_playlist(
                    name, public=is_public or self.ignores_private_flag
                )
                return playlist | {"public": is_public}
            case "GET", "playlists", id_:
                return _get_row(fake_data.playlists, id_)
            case "GET", "playlists", id_, "items":
                rows = _get_row(fake_data.playlists, id_)["rows"]
                return self._create_page(request, rows, self._serialize_playlist_row)
            case "POST" | "DELETE", "playlists", id_, "items":
                playlist = _get_row(fake_data.playlists, id_)
                require_scope(f"playlist-modify-{'public' if playlist['public'] else 'private'}")
                self._write_playlist(request, playlist)
                return {"snapshot_id": "1"}
        raise create_error_response(403, "Forbidden")

    def apply_due_writes(self):
        while self._delayed_writes and self._delayed_writes[0][0] <= self.fake_data.clock.now():
            self._delayed_writes.pop(0)[1]()

    def _schedule_write(self, apply_write):
        self._delayed_writes.append((self.fake_data.clock.now() + self.write_lag, apply_write))
        self.apply_due_writes()

    def _write_playlist(self, request, playlist):
        if request.method == "POST":
            uris = _check_count(request.json()["uris"], 100)
            new_rows = [(uri[-22:], self.fake_data.format_now()) for uri in uris]
            self._schedule_write(lambda: playlist["rows"].extend(new_rows))
        else:
            ids = {item["uri"][-22:] for item in request.json()["items"]}
            self._schedule_write(
                lambda: playlist.update(rows=[row for row in playlist["rows"] if row[0] not in ids])
            )

    def _serialize_playlist_row(self, row):
        item = {"item": self.fake_data.tracks.get(row[0])}
        return item | {"added_at": row[1]} if self.has_playlist_dates else item

    def _get_entity(self, request, kind, id_):
        if kind == "tracks":
            return _get_row(self.fake_data.tracks, id_)
        tracks = self._get_album_tracks(request, id_)
        page = {"items": tracks[:50], "total": len(tracks), "offset": 0}
        page["next"] = "more" if tracks[50:] else None
        return self.fake_data.albums[id_] | {"tracks": page, "total_tracks": len(tracks)}

    def _get_album_tracks(self, request, album_id):
        omitted_keys = {"album", "external_ids", "" if "market" in request.query else "is_playable"}
        return [
            {
                key: value
                for key, value in self.fake_data.tracks[id_].items()
                if key not in omitted_keys
            }
            for id_ in _get_row(self.fake_data.track_lists, album_id)
        ]

    def _search_catalog(self, request):
        kind, query = request.query["type"] + "s", fold_text(request.query["q"])

        def is_match(item):
            text = fold_text(" ".join(part["name"] for part in [item, *item.get("artists", [])]))
            return all(word in text for word in query.split()) or (
                kind == "artists" and SequenceMatcher(a=query, b=text).ratio() > 0.85
            )

        matches = filter(is_match, getattr(self.fake_data, kind).values())
        items = sorted(matches, key=lambda item: -len(item["name"]))
        return {kind: self._create_page(request, items, max_limit=10)}

    def _parse_library_ids(self, request):
        uris = _check_count(request.query.get("uris", "").split(","), 40)
        if request.body or not all(re.fullmatch(r"spotify:track:\w{22}", uri) for uri in uris):
            raise create_error_response(400, "Full URIs go in the query string")
        return [self.fake_data.stored_as.get(uri[-22:], uri[-22:]) for uri in uris]

    def _create_page(self, request, items, serialize=lambda item: item, max_limit=50):
        limit, offset = int(request.query.get("limit", 20)), int(request.query.get("offset", 0))
        _check_count(range(limit), max_limit)
        end = offset + min(limit, self.max_page_size)
        return {
            "items": [serialize(item) for item in items[offset:end]],
            "total": len(items),
            "offset": offset,
            # A client that followed this URL would send its token outside Spotify's API.
            "next": f"http://{request.headers['Host']}/elsewhere" if end < len(items) else None,
        }


def _get_row(table, id_):
    if id_ not in table:
        raise create_error_response(404)
    return table[id_]


def _check_count(values, max_count):
    if not 1 <= len(values) <= max_count:
        raise create_error_response(400, f"Between 1 and {max_count} values are required")
    return values
