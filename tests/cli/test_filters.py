from collections import Counter

import pytest

DRY_RUN = ("add-artist", "Nova", "--dry-run")
PICK_ALL = (*DRY_RUN, "--count", "100")


def test_years_uses_first_release_of_song(cli, fake_data):
    single_ids = fake_data.add_release("Nova", "Harbor", ["Harbor"], "single", 1968)
    fake_data.add_release("Nova", "Later", ["Harbor", "Other"], year=1975)
    [pick] = cli.run_json(*PICK_ALL, "--years", "1960s")["picks"]
    assert (pick["title"], pick["year"]) == ("Harbor", 1968)
    assert pick["track_id"] not in single_ids  # the album's edition, with the single's year
    assert cli.get_pick_titles(*PICK_ALL, "--years", "1970-1979") == ["Other"]
    assert "first released in 1968" in cli.run_ok("why", "Harbor")


def test_album_covers_all_its_editions(cli, fake_data):
    fake_data.add_release("Nova", "Views", ["Alpha", "Bravo"], year=2016)
    fake_data.add_release("Nova", "Views (Deluxe Edition)", ["Alpha", "Bravo", "Extra"], year=2017)
    result = cli.run_json(*PICK_ALL, "--album", "views")
    assert {pick["title"] for pick in result["picks"]} == {"Alpha", "Bravo", "Extra"}
    assert result["left_out"]["not on --album"] == 20
    assert len(cli.get_pick_ids(*PICK_ALL, "--album", "views", "--album", "Debut")) == 23


def test_unknown_album_is_usage_error_with_suggestion(cli):
    result = cli.run("add-artist", "Nova", "--album", "Debutt")
    assert (result.code, cli.server.get_writes()) == (2, [])
    assert 'Did you mean "Debut"' in result.err


def test_max_per_album_counts_editions_as_one_album(cli, fake_data):
    fake_data.add_release("Nova", "Debut (Deluxe)", 10, year=2001)
    fake_data.add_release("Nova", "Second", 10, year=2002)
    result = cli.run_json(*DRY_RUN, "--max-per-album", "2")
    assert Counter(pick["album"][:5] for pick in result["picks"]) == {"Debut": 2, "Secon": 2}
    assert result["left_out"]["over --max-per-album"] == 36
    assert "--max-per-album cost the most" in result["notes"][0]


def test_max_per_album_keeps_best_songs_of_album(cli):
    assert cli.get_pick_ids(*DRY_RUN, "--max-per-album", "2") == cli.get_pick_ids(*DRY_RUN)[:2]


def test_no_explicit_takes_clean_edition(cli, fake_data):
    explicit_ids = fake_data.add_release("Vega", "Raw", ["Both", "Dirty"], explicit=True)
    clean_ids = fake_data.add_release("Vega", "Raw (Edited)", ["Both"], explicit=False)
    assert set(cli.get_pick_ids("add-artist", "Vega", "--dry-run")) == set(explicit_ids)
    assert cli.get_pick_ids("add-artist", "Vega", "--no-explicit") == clean_ids
    assert "no clean edition" in cli.run_ok("why", "Dirty")


def test_no_explicit_reports_songs_without_flag(logged_out_cli, fake_data):
    cli = logged_out_cli
    taste = cli.write_track_table("taste.csv", fake_data.top["long_term"])
    catalog = cli.write_track_table("catalog.csv", cli.nova_ids)
    output = cli.run_ok(*DRY_RUN, "--taste", taste, "--catalog", catalog, "--no-explicit")
    assert "kept 20 songs that the catalog does not mark" in output


def test_deep_cuts_excludes_best_known_fifth_of_whole_catalog(cli, fake_data):
    fake_data.popularity |= {track_id: 90 - index for index, track_id in enumerate(cli.nova_ids)}
    fake_data.like_tracks(*cli.nova_ids[:2])  # liking two hits does not make two other songs hits
    assert set(cli.get_pick_ids(*PICK_ALL, "--deep-cuts")) == set(cli.nova_ids[4:])


def test_feature_ranges_all_apply_and_exclude_unknown_values(cli, fake_data):
    fake_data.add_release("Nova", "New", ["Blank"], has_attributes=False)
    expected_ids = {
        track_id
        for track_id in cli.nova_ids
        if (features := fake_data.features[track_id])["energy"] <= 0.6 and features["tempo"] >= 100
    }
    options = ("--feature-range", "energy=0..0.6", "--feature-range", "tempo=100..")
    assert set(cli.get_pick_ids(*PICK_ALL, *options)) == expected_ids != set()
    assert "its energy is unknown" in cli.run_ok("why", "Blank")


def test_shortage_names_costliest_filter(cli, fake_data):
    fake_data.add_release("Nova", "Small", 2, year=1990)
    fake_data.add_release("Nova", "Large", 10, year=1991)
    output = cli.run_ok(*DRY_RUN, "--years", "1990s", "--album", "Small")
    assert "--album cost the most: 30 songs" in output


def test_options_override_config_filters_key_by_key(cli, fake_data):
    fake_data.add_release("Nova", "Early", 6, year=1970)
    cli.configure("[filters]\nyears = 1970\nmax_per_album = 3")
    assert [pick["year"] for pick in cli.run_json(*DRY_RUN)["picks"]] == [1970] * 3
    assert [pick["year"] for pick in cli.run_json(*DRY_RUN, "--years", "2000-")["picks"]] == [
        2000
    ] * 3


@pytest.mark.parametrize("command", ["refresh", "extend", "similar"])
def test_filters_apply_to_every_picking_command(cli, fake_data, command):
    early_ids = fake_data.add_release("Nova", "Early", 3, year=1970)
    fake_data.add_playlist("Road", cli.nova_ids[:4])
    cli.configure('[refresh]\nartists = ["Nova"]')
    arguments = {"extend": ["Road"], "similar": [f"spotify:track:{cli.nova_ids[0]}"]}
    pick_ids = cli.get_pick_ids(command, *arguments.get(command, []), "--years", "1970")
    assert set(pick_ids) == set(early_ids)


@pytest.mark.parametrize(
    "option",
    [
        ("--years", "1979-1970"),
        ("--years", "seventies"),
        ("--feature-range", "energy=40..60"),
        ("--feature-range", "mood=0..1"),
        ("--max-per-album", "0"),
    ],
)
def test_invalid_filter_names_option_and_costs_no_request(cli, option):
    result = cli.run(*DRY_RUN, *option)
    assert (result.code, cli.server.log) == (2, [])
    assert result.err.startswith(option[0])


def test_song_only_on_collection_has_no_year_and_passes_if_all_dated_songs_do(cli, fake_data):
    fake_data.add_release("Nova", "Second", 3, year=2005)
    fake_data.add_release("Nova", "Greatest Hits", ["Old Single"], "compilation", 2020)
    picks = cli.run_json(*PICK_ALL, "--years", "2000s")["picks"]
    assert [pick["year"] for pick in picks if pick["title"] == "Old Single"] == [None]
    for years in ("2020", "2000-2004"):
        result = cli.run_json(*PICK_ALL, "--years", years)
        assert "Old Single" not in [pick["title"] for pick in result["picks"]]
        assert "--years left out 1 song with no known first release year." in result["notes"]
