from tests.support.cli_runner import write_csv


def write_corpus(directory):
    rows = [{"playlist_id": n % 3, "title": f"Song {n % 4}", "artist": "Band"} for n in range(12)]
    return write_csv(directory / "corpus.csv", rows)


def test_demo_with_corpus_stores_nothing(logged_out_cli, tmp_path):
    paths = set(logged_out_cli.home.rglob("*"))
    options = ("--method", "blend", "--corpus", write_corpus(tmp_path))
    assert len(logged_out_cli.get_pick_titles("demo", *options)) == 5
    assert (set(logged_out_cli.home.rglob("*")), logged_out_cli.server.log) == (paths, [])


def test_method_that_ignores_corpus_warns(logged_out_cli, tmp_path):
    result = logged_out_cli.run_json("demo", "--corpus", write_corpus(tmp_path))
    assert "euclidean ignores --corpus" in result["warnings"][0]


def test_report_is_private(logged_out_cli, tmp_path):
    logged_out_cli.run_ok("demo", "--report", path := tmp_path / "report.html")
    assert path.stat().st_mode & 0o777 == 0o600
