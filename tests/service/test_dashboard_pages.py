"""The desk and the bench in real Chromium, on the real worker and Redis."""

import asyncio
import re
import uuid
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
import pytest_asyncio
from msgspec import structs
from playwright.async_api import expect

from pitchwire.processors import Settings
from pitchwire.service.web.server import link_with_token, match_page
from pitchwire.streams import wire
from pitchwire.streams.connection import RedisServer
from pitchwire.streams.replay import replay
from support.browser import chromium
from support.synthetic import synthetic_match
from support.web import HOSTILE, Feed, StagedIncidents, ball_only, hostile, site

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=20_000)

SETTINGS = Settings(processors=(StagedIncidents,))
TABLET = {"width": 1180, "height": 820}
TABS = {
    "Stats": ".stat",
    "Heatmaps": ".cell",
    "Shape": ".role-token",
    "Passing": "line.link",
    "Players": "tbody tr",
    "Style": ".drift",
}


@pytest.fixture(scope="module")
def recording():
    return synthetic_match(seconds=120, periods=2, match_id="m")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as running:
        yield running


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    """Fails its test on a script error, a breach of the page's policy, or a request to any other machine."""
    faults = []
    async with await browser.new_context(viewport=TABLET) as context:
        page = await context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: urlsplit(sent.url).hostname in ("127.0.0.1", None) or faults.append(sent.url))
        yield page
    assert faults == []


@asynccontextmanager
async def fed_site(redis_url, **options):
    async with site(redis_url, **options) as web, Feed(web.redis, web.namespace, SETTINGS) as web.feed:
        yield web


@pytest_asyncio.fixture(loop_scope="module")
async def web(redis_server):
    async with fed_site(redis_server.url) as running:
        yield running


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def archive(redis_server, recording):
    """Two ended matches: one with markup in every name, and one of the ball alone."""
    match, frames = recording
    async with fed_site(redis_server.url) as running:
        await running.feed.play(hostile(match), frames)
        await running.feed.play(structs.replace(match, id="ball"), ball_only(frames))
        yield running


def incident(page, name):
    return page.locator(f".incident[data-key*='\"{name}\"']")


def clock(page):
    return page.locator(".shown-clock")


async def send(web, frames):
    for block in wire.blocks("m", frames):
        await web.feed.send(block)
    await web.feed.drain()


async def test_the_desk_shows_each_incident_once_newest_first_and_plays_its_clip(page, web, recording):
    match, frames = recording
    await page.goto(web.url)
    await expect(page.get_by_text("No matches yet")).to_be_visible()
    await page.get_by_role("button", name="Sound off").click()
    await page.evaluate("() => { window.notes = 0; OscillatorNode.prototype.stop = () => window.notes++; }")

    await web.feed.play(match, frames[:200], end=False)
    await expect(incident(page, "first")).to_contain_text("Chance")
    await expect(page.locator(".match-card")).to_contain_text("22 players")
    await send(web, frames[200:330])
    await expect(incident(page, "second")).to_contain_text("Goal retracted")
    await expect(incident(page, "second").locator("strong")).to_have_text("Chance")
    assert (await incident(page, "second").bounding_box())["y"] < (await incident(page, "first").bounding_box())["y"]
    assert await page.evaluate("window.notes") > 0

    await incident(page, "second").click()
    await expect(page.locator(".player")).to_have_count(22)
    await expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()  # it stops at the out point
    await expect(clock(page)).to_have_text("0:30")
    await page.locator(".play-card", has_text="0:15").click()
    await expect(clock(page)).to_have_text(re.compile(r"0:(0[5-9]|1\d)"))

    await web.feed.send(wire.Forget("m"))
    await expect(page.locator(".incident, .match-card, .player")).to_have_count(0)


async def test_every_bench_view_draws_and_keeps_names_as_text(page, archive):
    await page.goto(archive.url)
    await expect(page.locator(".tag.pattern").first).to_have_text(HOSTILE)
    await expect(page.locator("main img")).to_have_count(0)
    await page.locator(".match-card", has_text=HOSTILE).click()
    await expect(page.locator("#scoreboard .home")).to_have_text(HOSTILE)
    for tab, drawn in TABS.items():
        await page.get_by_role("tab", name=tab).click()
        await expect(page.locator(f"#view {drawn}").first).to_be_attached()
        await expect(page.locator("#view")).to_contain_text(HOSTILE)
    await page.get_by_role("tab", name="Incidents").click()
    await expect(incident(page, "second").locator(".pattern")).to_have_text(HOSTILE)
    assert await page.locator("img").count() == 1  # the logo
    assert await page.title() != "run"


async def test_neither_page_is_wider_than_the_screen(page, archive):
    for url, drawn in ((archive.url, ".incident"), (match_page(archive.url, HOSTILE), ".stat")):
        await page.goto(url)
        await expect(page.locator(drawn).first).to_be_visible()
        for width in (390, 820, 1024, 1440):
            await page.set_viewport_size({"width": width, "height": 800})
            assert await page.evaluate("document.documentElement.scrollWidth") == width


async def test_a_stored_match_can_be_paused_and_scrubbed(page, archive, recording):
    await page.goto(match_page(archive.url, HOSTILE))
    await expect(page.locator(".player")).to_have_count(22)
    timeline = page.locator("#timeline")
    await timeline.click(position={"x": (await timeline.bounding_box())["width"] * 0.752, "y": 132})
    await expect(clock(page)).to_have_text("46:00")

    frames, keeper = recording[1], page.locator(".player.home", has_text="GK")
    x, y = frames.xy[1804, frames.players.index((0, "home_1"))]
    for _ in range(200):
        drawn = np.array(re.findall(r"-?[\d.]+", await keeper.get_attribute("transform")), float)
        if np.allclose(drawn, (x, -y), atol=1):
            break
        await asyncio.sleep(0.1)
    else:
        pytest.fail(f"the goalkeeper is drawn at {drawn}, not at {x, -y}")

    await timeline.press("ArrowRight")
    await expect(clock(page)).to_have_text("46:05")
    await page.locator(".mark[title^='0:15 Chance']").dispatch_event("click")
    await expect(clock(page)).to_have_text("0:15")


async def test_views_with_no_data_say_so_on_a_ball_only_feed(page, archive):
    await page.goto(match_page(archive.url, "ball"))
    await expect(page.locator(".stage-note")).to_contain_text("Ball only")
    await expect(page.locator("#view")).to_contain_text("No data in this feed for")
    missing = ("heatmap", "formation", "pass network", "running figures", "comparison")
    for tab, what in zip(list(TABS)[1:], missing, strict=True):
        await page.get_by_role("tab", name=tab).click()
        await expect(page.locator("#view .empty")).to_contain_text(f"No {what}This needs the players' positions")


async def test_clip_lists_download_with_the_timecode_given_and_the_brief_opens(page, archive):
    await page.goto(match_page(archive.url, HOSTILE))
    await page.get_by_role("button", name="Brief and clips").click()
    await page.get_by_label("1st half kick-off").fill("nonsense")
    await page.get_by_role("button", name="EDL").click()
    await expect(page.locator("dialog .problem")).to_contain_text("nonsense")
    await page.get_by_label("1st half kick-off").fill("10:00:00:00")
    async with page.expect_download() as download:
        await page.get_by_role("button", name="EDL").click()
    assert "10:00:" in (await (await download.value).path()).read_text(encoding="utf-8")
    async with page.expect_popup() as brief:
        await page.get_by_role("link", name="2nd half").click()
    await expect((await brief.value).locator("h1")).to_contain_text(HOSTILE)


async def test_the_bench_waits_for_its_match_follows_a_fast_replay_and_shows_a_stale_feed(page, web, recording):
    match, frames = recording
    await page.goto(match_page(web.url, "m"))
    await expect(page.get_by_text("This match is not stored")).to_be_visible()
    await web.feed.play(match, frames[:30], end=False)
    await expect(page.locator(".player")).to_have_count(22)

    class Unending:
        async def send(self, message):
            if not isinstance(message, wire.End):
                await web.feed.send(message)

    await replay(Unending(), match, frames[30:1500], speed=100)
    await expect(clock(page)).to_have_text("45:29")
    await expect(page.locator("#warning")).to_contain_text("The feed has stopped")
    await send(web, frames[1500:1520])
    await expect(page.locator("#warning")).to_be_hidden()


async def test_live_play_is_even_though_positions_come_once_a_second(page, archive):
    await page.goto(archive.url)
    simulate = """async (speed) => {
        const { Playhead } = await import("./static/js/pitch/playhead.js");
        const [playhead, steps] = [new Playhead(), []];
        playhead.goLive();
        for (let frame = 0; frame < 3600; frame++) {
            const [now, before] = [frame / 60, playhead.clock];
            const stored = { start_clock: 0, end_clock: 100 + Math.floor(now * speed) };
            if (frame % 33 === 0) playhead.update({ periods: { first_half: stored }, status: "live" });
            playhead.advance(1 / 60, true);
            const [pace, lag] = [(playhead.clock - before) * 60, 100 + now * speed - playhead.clock];
            if (now > 10) steps.push([pace / speed, lag / speed]);
        }
        return steps;
    }"""
    for speed in (0.5, 1, 10):
        pace, lag_s = np.array(await page.evaluate(simulate, speed)).T
        assert pace.min() > 0.7 and pace.max() < 1.4
        assert lag_s.max() < 3 / min(speed, 1)


async def test_the_desk_reconnects_by_itself_and_misses_nothing(page, redis_server, recording):
    (match, frames), namespace = recording, f"test-{uuid.uuid4().hex[:8]}"
    async with Feed(RedisServer(redis_server.url).client(), namespace, SETTINGS) as feed:
        async with site(redis_server.url, namespace) as web:
            await feed.play(match, frames[:200], end=False)
            await page.goto(web.url)
            await expect(incident(page, "first")).to_be_visible()
        await expect(page.locator("#outage")).to_contain_text("No connection")
        await feed.play(match, frames[200:330], end=False)
        async with site(redis_server.url, namespace, port=urlsplit(web.url).port):
            await expect(incident(page, "second")).to_contain_text("Goal retracted")
            await expect(incident(page, "first")).to_have_count(1)
            await expect(page.locator("#outage")).to_be_hidden()


async def test_the_bench_says_when_redis_is_away_and_recovers(page, own_redis, recording):
    match, frames = recording
    async with site(own_redis.url) as web:
        async with Feed(RedisServer(own_redis.url).client(), web.namespace) as feed:
            await feed.play(match, frames[:100])
        await page.goto(match_page(web.url, "m"))
        await expect(page.locator(".stat").first).to_be_visible()
        await asyncio.to_thread(own_redis.stop)
        await expect(page.locator("#outage")).to_contain_text("Redis is not answering")
        await page.get_by_role("tab", name="Heatmaps").click()
        await asyncio.to_thread(own_redis.start)
        await expect(page.locator("#view .cell").first).to_be_attached()
        await expect(page.locator("#outage")).to_be_hidden()


async def test_a_browser_signs_in_from_a_link_or_by_typing_the_token(page, archive, redis_server):
    async with site(redis_server.url, archive.namespace, token="a+b&c") as web:
        await page.goto(link_with_token(match_page(web.url, "ball"), "a+b&c"))
        await expect(page.locator("#scoreboard")).to_contain_text("Reds")
        assert "token" not in page.url

        await page.context.clear_cookies()
        await page.goto(web.url)
        await page.get_by_label("Token").fill("wrong")
        await page.keyboard.press("Enter")
        await expect(page.get_by_text("That is not the token.")).to_be_visible()
        await page.get_by_label("Token").fill("a+b&c")
        await page.keyboard.press("Enter")
        await expect(page.locator(".match-card")).to_have_count(2)


async def test_a_page_from_another_origin_cannot_read_the_api(page, archive):
    async def blank_page(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Elsewhere")
        writer.close()

    async with await asyncio.start_server(blank_page, "127.0.0.1", 0) as elsewhere:
        await page.goto(f"http://127.0.0.1:{elsewhere.sockets[0].getsockname()[1]}/")
        attempt = "([url, mode]) => fetch(url, { mode }).then(() => 'answered', () => 'blocked')"
        for mode in ("cors", "no-cors"):
            assert await page.evaluate(attempt, [f"{archive.url}api/matches", mode]) == "blocked"
        assert await page.evaluate(attempt, [page.url, "cors"]) == "answered"
