"""Factories for tests of song identity and classification."""

import zlib

from bot.model import Track
from bot.songs.editions import EditionRules, group_editions

EDITION_LABELS = [
    " - Remastered 2010",
    " - 2010 - Remaster",
    " - Single Version;2010 - Remaster",
    " - Ultimate Mix",
    " - 2010 Remix",
    " (Taylor’s Version)",
    " (feat. Somebody)",
    " - Mono",
    " - Mono / 2009",
    " Remastered 2011",
]
VERSION_LABELS = {
    " - Live": "live",
    " (Live at Wembley, 1986)": "live",
    " - Live Aid": "live",
    " - Hammersmith Odeon, London 1975": "live",
    " - Mexico City 12/10/05": "live",
    " - Top Gear 1968": "live",
    " (Saturday Club, 1963)": "live",
    " - Easy Beat / 1963 / Remastered 2013": "live",
    " - Shindig '65": "live",
    " - Radio Bremen": "live",
    " - FM Broadcast": "live",
    " Ao Vivo": "live",
    "【現場版】": "live",
    " (라이브)": "live",
    " - Vocals Only": "outtake",
    " - Take 7": "outtake",
    " - Versão Alternativa": "outtake",
    " - Demo": "demo",
    " - Home Recording": "demo",
    " - Sped Up": "speed",
    " (Slowed + Reverb)": "speed",
    " - Karaoke Version": "karaoke",
    "（オリジナル・カラオケ）": "karaoke",
    " - Instrumental": "instrumental",
    " -Instrumental-": "instrumental",
    " ～Instrumental～": "instrumental",
    " off vocal ver.": "instrumental",
    " (伴奏)": "instrumental",
    " - Commentary": "commentary",
    " - Interview": "commentary",
    " - DJ Otter Remix": "remix",
    " - Acoustic": "acoustic",
    " Acoustic Version": "acoustic",
    " - Radio Edit": "edit",
    " - Radio": "edit",
    " TV Size": "edit",
    " (TVサイズver.)": "edit",
}


def make_track(title, album="Album", seconds=None, features=None, **fields):
    """Return a track by Nova. Without `seconds`, its duration depends on `album` and `title`."""
    duration_ms = 150_000 + zlib.crc32(f"{album}/{title}".encode()) % 150_000
    track = Track(f"{album}/{title}/{seconds}", title, ("Nova",), album=album)
    track = track._replace(
        **{"duration_ms": int(seconds * 1000) if seconds else duration_ms} | fields
    )
    return track.replace_attributes(features=features or {})


def make_album(name, year, titles, **fields):
    return [make_track(title, name, year=year, album_id=name, **fields) for title in titles]


def get_eligible_tracks(tracks, allow=()):
    songs = group_editions(tracks, EditionRules(frozenset(allow)))
    return [song.track for song in songs if not song.preferred_edition.exclusion_rule]


def get_eligible_titles(tracks):
    return {track.title for track in get_eligible_tracks(tracks)}
