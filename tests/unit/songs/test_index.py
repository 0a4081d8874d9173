import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model import Artist, Track
from bot.songs.index import build_song_index
from bot.songs.lookup import find_songs
from bot.songs.names import find_exact_matches
from bot.songs.titles import parse_title
from tests.support.tracks import EDITION_LABELS, VERSION_LABELS, get_eligible_tracks, make_track


def is_same_song(first, second):
    """Return the verdict on which grouping and both lookup directions must agree."""
    verdicts = {
        bool(build_song_index([first]).find(second)),
        bool(build_song_index([second]).find(first)),
        len(get_eligible_tracks([first, second])) == 1,
    }
    assert len(verdicts) == 1
    return verdicts.pop()


@pytest.mark.parametrize("label", [*EDITION_LABELS, *VERSION_LABELS])
def test_index_finds_song_under_any_label(label):
    assert build_song_index([make_track("Harbor" + label, "Other")]).find(make_track("Harbor"))


@pytest.mark.parametrize(
    ("first", "second", "gap_seconds"),
    [
        ("The Harbor Lights", "Harbor Lights - Remastered", 40),
        ("No Air", "No Air (feat. Otter)", 40),
        ("Harbor '87", "Harbor", 40),
        ("'Til U Sail", "Until You Sail", 40),
        ("Mr. Harbor", "Mister Harbor", 40),
        ("Damn Good", "D**n Good", 40),
        ("Harbor C 1982*", "Harbor", 40),
        ("後來的我們", "后来的我们", 40),
        ("想著妳", "想着你", 40),
        ("Cantiga do Porto Velho", "Cantiga de Porto Velho", 40),
        ("No meio da estrada", "Meio da Estrada", 40),
        ("La Chanson des Marins", "Chanson des marins", 40),
        ("Luiza", "Luisa", 40),
        ("Midnight Rendezvous", "Midnight Rendevous", 40),
        ("Marinheiro", "Marinhero", 5),
        ("Rhythm", "Rhytmh", 1),
        ("Перемен", "Перемин", 1),
    ],
)
def test_two_spellings_are_one_song(first, second, gap_seconds):
    assert is_same_song(make_track(first, "A", 200), make_track(second, "B", 200 + gap_seconds))


@pytest.mark.parametrize(
    ("first", "second", "gap_seconds"),
    [
        ("Sister", "Mister", 0),
        ("Lover", "Loser", 4),
        ("Believe", "Believer", 4),
        ("Walking in the Rain", "Talking in the Rain", 0),
        ("Prelude in C", "Prelude in D", 0),
        ("Sonata in A Minor", "Sonata in E Minor", 0),
        ("Harbor Lights 1", "Harbor Lights 2", 0),
        ("Harbor Lights", "Harbor Lights 2", 0),
        ("Harbor Lights", "Harbor Lights II", 0),
        ("Harbor Symphony Part A", "Harbor Symphony Part B", 0),
        ("Chapter XVII", "Chapter XVIII", 0),
        ("I'm on One", "I'm the One", 8),
        ("No More Sorrow", "More Sorrow", 8),
        ("晴天的海边", "雨天的海边", 0),
    ],
)
def test_similar_titles_are_distinct_songs(first, second, gap_seconds):
    assert not is_same_song(make_track(first, "A", 200), make_track(second, "B", 200 + gap_seconds))


def test_similar_titles_on_one_release_are_distinct_songs():
    assert not is_same_song(make_track("Stranger", "A", 200), make_track("Strangers", "A", 200))


@pytest.mark.parametrize(
    "title", ["Untitled", "[untitled]", "Untitled #2", "Sans titre", "無題", "Track 4", "Allegro"]
)
def test_generic_title_is_identified_by_duration_or_album(title):
    track = make_track(title, "North", 200)
    assert not is_same_song(track, make_track(title, "South", 260))
    assert not is_same_song(track, make_track(title, "North", 202))
    assert is_same_song(track, make_track(f"{title} - Remastered", "Best Of", 201))
    assert not is_same_song(track, make_track(title, "South", duration_ms=None))
    assert is_same_song(track, make_track(title, "North (Deluxe)", duration_ms=None))


def test_generic_title_with_subtitle_matches_at_any_duration():
    title = "Untitled (Harbor)"
    assert is_same_song(make_track(title, "A", 200), make_track(title, "B", 260))


@pytest.mark.parametrize("title", ["Concerto in D: Allegro", "Concerto, Op. 6 No. 1: Allegro"])
def test_repeated_movement_name_is_distinct_only_within_release(title):
    tracks = [make_track(title, "A", 100), make_track(title, "A", 200), make_track(title, "B", 90)]
    assert len(get_eligible_tracks(tracks)) == 2


def test_one_opus_number_of_two_composers_is_two_songs():
    first, second = (
        make_track("Sonata, Op. 1", name, artists=(name, "Pianist")) for name in ("Berg", "Brahms")
    )
    assert not is_same_song(first, second)


def test_joint_work_matches_in_any_order_of_credits():
    first = make_track("Harbor", "A", artists=("Nova", "Otter"))
    assert is_same_song(first, make_track("Harbor", "B", artists=("Otter", "Nova")))


def test_renamed_artist_matches_by_id():
    old = make_track("Harbor", "A", artists=("Old Name",), artist_ids=("id",))
    assert is_same_song(old, make_track("Harbor - Mono", "B", artist_ids=("id",)))
    assert not is_same_song(old, make_track("Harbor", "B", artist_ids=("other",)))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ke$ha", "Kesha"),
        ("P!nk", "Pink"),
        ("$uicideboy$", "Suicideboys"),
        ("KoЯn", "Korn"),
        ("Florence + The Machine", "Florence and the Machine"),
        ("Guns N' Roses", "Guns & Roses"),
        ("Beatles, The", "The Beatles"),
        ("Panic! At The Disco", "Panic at the Disco"),
        ("周杰倫", "周杰伦"),
    ],
)
def test_artist_name_variants_match(first, second):
    assert is_same_song(
        make_track("Harbor", "A", artists=(first,)), make_track("Harbor", "B", artists=(second,))
    )


def test_plain_spelling_does_not_rule_out_stylized_artist():
    artists = [Artist("1", "Pink"), Artist("2", "P!nk")]
    assert find_exact_matches("pink", artists) == artists
    assert find_exact_matches("p!nk", artists) == artists[1:]


def test_index_parses_only_titles_of_queried_artist():
    tracks = [
        Track(str(n), f"Song {n}", (f"Artist {n % 100}",), (f"id{n % 100}",)) for n in range(1000)
    ]
    parse_title.cache_clear()
    assert build_song_index(tracks).find(tracks[7]._replace(id="")) == tracks[7]
    assert parse_title.cache_info().currsize == 10


@pytest.mark.parametrize("query", ["dont stop", "Don't Stop by nova", "Nova - Don’t Stop"])
def test_find_songs_parses_query(query):
    expected = make_track("Don't Stop - Remastered")
    assert find_songs(query, [make_track("Stop"), expected, make_track("Don't Stop Me")]) == [
        expected
    ]


def test_find_songs_returns_each_untitled_track_and_either_script():
    tracks = [
        make_track("Untitled", "A", 100),
        make_track("Untitled", "B", 200),
        make_track("氣球"),
    ]
    assert find_songs("untitled", tracks) == tracks[:2]
    assert find_songs("气球", tracks) == tracks[2:]


@given(st.text(max_size=60))
def test_any_title_matches_itself(title):
    assert build_song_index([Track("", title, ("Nova",))]).find(Track("", title, ("nova",)))
