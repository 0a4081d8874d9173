"""The HTML report in a real browser, and markup and control characters in titles."""

import shutil

import pytest

CHROMIUM_PATH = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
MARKUP_NAME = '</script><img src=x onerror="window.hit=1"><b>[/b] \x1b[2J\x1b]0;x\x07 {0} \u202e'


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM_PATH:
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM_PATH,
            chromium_sandbox=False,
            args=["--enable-unsafe-swiftshader"],
        )


@pytest.fixture
def open_report(browser, tmp_path):
    errors = []

    def open_page(cli, *command, width=1280, scheme="light"):
        cli.run_ok(*command, "--report", path := tmp_path / "report.html")
        page = browser.new_page(
            viewport={"width": width, "height": 900}, color_scheme=scheme, offline=True
        )
        page.on("pageerror", errors.append)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on(
            "request",
            lambda request: request.url.startswith("http") and errors.append(request.url),
        )
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    assert errors == []


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_demo_report_works_offline_and_plot_rotates(logged_out_cli, open_report, width, scheme):
    page = open_report(logged_out_cli, "demo", width=width, scheme=scheme)
    assert page.locator(".picks h3").all_inner_texts() == logged_out_cli.get_pick_titles("demo")
    assert all(
        text in page.inner_text("main") for text in ("R²", "Short term", "Long term", "Left out")
    )
    next_titles = logged_out_cli.get_pick_titles("demo", "--count", "17")[5:]
    runners_up = page.locator(".runners-up li").all_inner_texts()
    assert all(text.startswith(title) for text, title in zip(runners_up, next_titles, strict=True))
    assert page.evaluate("scatter.data.map(trace => trace.x.length)")[1:] == [5, 1]
    camera_position = "scatter._fullLayout.scene._scene.getCamera().eye"
    initial_position = page.evaluate(camera_position)
    page.locator("#scatter canvas").hover()
    page.mouse.down()
    page.mouse.move(100, 400, steps=5)
    page.mouse.up()
    page.wait_for_function(f"Math.abs({camera_position}.x - {initial_position['x']}) > 0.01")


def test_evaluate_profile_and_refresh_reports_render(cli, fake_data, open_report):
    for title in fake_data.generate_titles(5):
        fake_data.like_tracks(*fake_data.add_release(f"Band {title}", "All", 12)[:3])
    assert "chance" in open_report(cli, "evaluate", width=360).inner_text("main")
    assert "R²" in open_report(cli, "profile").inner_text("main")
    assert "No artist is watched" in open_report(cli, "refresh").inner_text("body")


def test_markup_in_names_is_escaped_in_report(cli, fake_data, open_report):
    fake_data.add_release(MARKUP_NAME, MARKUP_NAME, [MARKUP_NAME, "Plain"])
    page = open_report(
        cli, "add-artist", f"spotify:artist:{fake_data.add_artist(MARKUP_NAME)['id']}"
    )
    assert "</script><img src=x" in page.inner_text(".picks")
    assert page.locator("img").count() == 0 and page.evaluate("window.hit") is None
    assert not any("<img" in text for text in page.evaluate("scatter.data[0].hovertext"))


def test_control_characters_never_reach_terminal_log_or_notification(cli, fake_data):
    [track] = fake_data.add_release(MARKUP_NAME, MARKUP_NAME, [MARKUP_NAME])
    fake_data.top["long_term"][:] = [track]
    cli.configure(f'[notify]\nurls = ["{cli.server.webhook}"]')
    link = f"spotify:track:{track}"
    commands = [
        ("add-artist", MARKUP_NAME, "--playlist", MARKUP_NAME, "--watch"),
        *(("why", link), ("history",), ("status",), ("undo",), ("block", link), ("block",)),
        *(("similar", link), ("refresh",), ("extend", MARKUP_NAME + "x"), ("history", "--json")),
    ]
    for command in commands:
        _, out, err = cli.run(*command)
        assert "<b>[/b]" in out + err, command
        all_output = out + err + (cli.home / "bot.log").read_text()
        all_output += "".join(message["message"] for message in cli.server.messages)
        assert not {"\x1b", "\x07", "\u202e"} & set(all_output), command


def test_invalid_report_path_is_rejected_before_requests(cli):
    export = cli.write_track_table("likes.csv", cli.nova_ids)
    for path in (export, cli.home / "missing" / "report.html"):
        assert (cli.run("add-artist", "Nova", "--report", path).code, cli.server.log) == (2, [])
