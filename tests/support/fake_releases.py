"""Dated releases, followed artists and a wrong `total`, for the tests of the refresh."""

from bot.clock import DAY, format_date
from tests.support.responses import Response


def publish_release(fake_data, artist, name, titles=1, group="single", age_days=0, **options):
    """Add a release dated `age_days` ago, without attributes by default. Return its track ids."""
    date = format_date(fake_data.clock.now() - age_days * DAY)
    options = {"known": False} | options
    track_ids = fake_data.add_release(artist, name, titles, group, int(date[:4]), **options)
    get_album(fake_data, track_ids)["release_date"] = date
    return track_ids


def get_album(fake_data, track_ids):
    return fake_data.tracks[track_ids[0]]["album"]


def withdraw_release(fake_data, track_ids):
    album = get_album(fake_data, track_ids)
    fake_data.releases[album["artists"][0]["id"]].remove(album["id"])


def add_back_catalog(fake_data, artist, album_count, single_count=0, song_count=1):
    """Add old releases, and return the track ids of each: albums first, oldest first."""
    groups = ["album"] * album_count + ["single"] * single_count
    return [
        fake_data.add_release(artist, f"Record {number}", song_count, group, 1900 + number)
        for number, group in enumerate(groups)
    ]


def follow_artists(fake_data, artist_count, song_count=3):
    """Follow new artists that have one album each, and return their names."""
    names = [f"Band {title}" for title in fake_data.generate_titles(artist_count)]
    for name in names:
        fake_data.add_release(name, "Only", song_count)
        fake_data.followed.append(fake_data.add_artist(name)["id"])
    return names


def is_listing_request(request):
    return request.path.startswith("/artists/") and request.path.endswith("/albums")


def get_listing_requests(cli):
    return [*filter(is_listing_request, cli.server.log)]


def distort_total(cli, get_total):
    """Report `get_total(real total)` in release listings, and derive `next` from that."""

    def respond(request):
        if is_listing_request(request):
            page = cli.server.serve(request).body
            total = get_total(page["total"])
            next_url = "more" if page["offset"] + 10 < total else None
            return Response(200, page | {"total": total, "next": next_url})

    cli.server.fault = respond
