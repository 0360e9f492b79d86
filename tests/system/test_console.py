"""The console, in headless Chromium. $CLEAVE_SCREENSHOTS names a directory to keep pictures in."""

import os

import pytest
from credentials import Signer, secret_of, write_certificate, write_keys
from harness import PATIENCE_S, table_request
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = "<img src=x onerror=document.title=1><b>é"


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, server, width=1360):
        self.driver.set_window_size(width, 1000)
        self.driver.get(f"{server.endpoint}/console")

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [each.text for each in self.driver.find_elements(By.CSS_SELECTOR, selector)]

    def until(self, condition):
        wait = WebDriverWait(self.driver, PATIENCE_S, 0.05, [StaleElementReferenceException])
        wait.until(lambda _: condition())

    def shows(self, selector, text):
        self.until(lambda: any(text in each for each in self.texts(selector)))

    def ask(self, statement, button="#run"):
        self.find("#statement").clear()
        self.find("#statement").send_keys(statement)
        self.find(button).click()

    def colours(self):
        """Those that fill a good part of the map."""
        script = """const canvas = document.querySelector("#map canvas"), areas = new Map();
            const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            const pixels = new Uint32Array(image.data.buffer);
            for (const pixel of pixels) areas.set(pixel, (areas.get(pixel) ?? 0) + 1);
            return [...areas.keys()].filter(key => key && areas.get(key) > pixels.length / 100);"""
        return set(self.driver.execute_script(script))

    def check(self, name):
        """Nothing spills sideways, came from elsewhere, or upset the browser."""
        run = self.driver.execute_script
        assert run("return document.documentElement.scrollWidth <= innerWidth")
        fetched = run("return performance.getEntriesByType('resource').map(each => each.name)")
        assert all(url.startswith(run("return origin")) for url in set(fetched))
        assert [
            each for each in self.driver.get_log("browser") if each["source"] != "network"
        ] == []
        if directory := os.environ.get("CLEAVE_SCREENSHOTS"):
            self.driver.save_screenshot(f"{directory}/{name}.png")


@pytest.fixture(scope="module")
def driver():
    options = webdriver.ChromeOptions()
    options.accept_insecure_certs = True
    for flag in ["headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage"]:
        options.add_argument(f"--{flag}")
    # The browser's own background requests go nowhere.
    options.add_argument("--no-proxy-server")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as chromium:
        yield chromium


@pytest.fixture
def page(start_server, driver):
    yield Page(driver)
    driver.get("about:blank")


def fill_feed(server, users=400, **parameters):
    server.create_table("feed", "user:S", "time:N", **parameters)
    keys = [(f"user-{user:03}", str(time)) for user in range(users) for time in range(5)]
    server.put_items("feed", [{"user": {"S": user}, "time": {"N": time}} for user, time in keys])


def test_no_tables_then_one_then_no_router(page, start_server):
    server = start_server("--memory", "--shards", 4)
    page.open(server)
    page.shows("#no-tables", "No tables yet")
    page.check("no-tables")

    fill_feed(server)
    page.shows("#scheme", "2,000 rows")
    counts = server.cli_json("check")["tables"]["feed"]["rows_by_shard"]
    assert page.texts("#shards .amount") == [str(count) for count in counts.values()]
    assert len(page.colours()) == 4

    server.stop()
    page.shows("#trouble", "does not answer")


def test_a_move_as_it_happens(page, start_server):
    server = start_server("--memory", "--shards", 3)
    fill_feed(server)
    server.cli("move", "throttle", 20)
    server.cli("shard", "add", "added", "embedded", "--detach")
    page.open(server)
    page.shows("#moves", "shard added")
    page.shows("#target", "When the move ends")
    page.shows("#map figcaption", "key ranges")
    page.check("move")

    server.cli("move", "throttle", "off")
    page.shows("#health", "healthy")
    assert not page.find("#target").is_displayed()
    assert len(page.colours()) == 4


def test_32_shards_wide_and_narrow(page, start_server):
    server = start_server("--memory", "--shards", 32)
    fill_feed(server)
    server.create_table("z" * 255, "pk:S")
    for name, width in [("32-shards", 1360), ("narrow", 400)]:
        page.open(server, width)
        page.shows("#summary", "32 shards")
        assert len(page.colours()) == len(page.texts("#shards .name")) == 32
        page.check(name)


def test_queries_heat_and_keys_that_look_like_markup(page, start_server):
    server = start_server("--memory", "--shards", 4)
    fill_feed(server, tags={"cleave:partitioning": "range", "cleave:split-at": "user-100 user-200"})
    key = {"user": {"S": MARKUP}, "time": {"N": "1"}}
    server.put_items("feed", [{**key, MARKUP: {"L": [{"SS": ["it's"]}, {"NULL": True}]}}])
    server.cli("salt", "feed", MARKUP)
    page.open(server)
    page.shows("#map .ticks", MARKUP)

    def is_hot():
        for _ in range(200):
            server.call("GetItem", TableName="feed", Key=key)
        return "a second" in page.find("#hot").text and "a second" in page.find("#legend").text

    page.find("#by-heat").click()
    page.until(is_hot)
    assert page.texts("#hot .key")[0].startswith(MARKUP)

    page.ask(f"SELECT * FROM feed WHERE \"user\" = '{MARKUP}'")
    page.shows("#cost", "read")
    assert page.texts("#result th") == ["user", "time", MARKUP]
    assert page.texts("#result td") == [MARKUP, "1", "[<<'it''s'>>, NULL]"]
    page.ask(MARKUP)
    page.shows("#result", "ValidationException")
    page.ask("SELECT * FROM feed WHERE \"user\" > 'user-300'", "#explain")
    page.shows("#result", "shard")
    assert page.texts("main img, main b") == []
    page.check("heat")


def test_a_key_is_needed_and_its_rights_hold(page, start_server, tmp_path):
    certificate, key = write_certificate(tmp_path)
    keys = write_keys(tmp_path / "keys")
    server = start_server("--memory", "--keys", keys, "--tls-cert", certificate, "--tls-key", key)
    admin = Signer(server, "admin").client(verify=str(certificate))
    for table in ["app-one", "private"]:
        admin.create_table(**table_request(table, "pk:S"))
    page.open(server)
    page.shows("#sign-in", "Sign in")
    page.find("#key-id").send_keys("id-app-reader")
    page.find("#secret").send_keys("wrong\n")
    page.shows("#trouble", "does not match")
    page.check("sign-in")

    page.find("#secret").send_keys(secret_of("app-reader") + "\n")
    page.shows("#tables", "app-one")
    assert "private" not in page.driver.page_source
    page.ask("INSERT INTO \"app-one\" VALUE {'pk': 'a'}")
    page.shows("#result", "access = write")
    page.ask("SELECT * FROM private")
    page.shows("#result", "the table private")
