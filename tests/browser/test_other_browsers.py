"""The explorers, an experiment and an exercise in Firefox and WebKit, through Selenium."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.expected_conditions import staleness_of
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.browser import screens
from tests.browser.exercises import before_python_compiles
from tests.browser.site import SITE, chapter
from tests.exercises.small_book import SOLUTION

# WebKitGTK sleeps through the end of about one compilation in 250, unless something wakes it.
MANY_COMPILATIONS = """
for (let i = 0; i < 3000; i++) await WebAssembly.compile(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))
"""


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CUELAB_REQUIRE_BROWSER") else pytest.skip
        stop(f"none of these is on PATH: {', '.join(names)}")
    return path


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """WebKitGTK, which has no headless mode, on a display of its own."""
    server, options = program("WebKitWebDriver"), webdriver.WebKitGTKOptions()
    found = map(str, Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"))
    options.binary_location = program("MiniBrowser", *found)
    options.add_argument("--automation")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        try:
            variables = os.environ | {"DISPLAY": f":{display.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(server, env=variables)
            with webdriver.WebKitGTK(options, service) as driver:
                yield driver
        finally:
            display.terminate()


@pytest.fixture(params=[firefox, webkit])
def driver(request, monkeypatch):
    for variable in ("SE_OFFLINE", "SE_AVOID_STATS"):
        monkeypatch.setenv(variable, "true")
    with request.param() as driver:
        driver.set_window_size(1200, 950)
        yield driver


def until(driver, condition):
    return WebDriverWait(driver, 120, 0.05).until(lambda _: condition())


def address(number):
    return (SITE / f"{chapter(number)}.html").as_uri()


def visit(driver, number):
    driver.get(address(number))
    wait_for_the_page(driver)


def visit_on_a_phone(driver, number):
    """In a frame, since these browsers' windows do not go so narrow."""
    frame = f'<iframe src="{address(number)}" width="390" height="750"></iframe>'
    driver.execute_script("document.body.innerHTML = arguments[0]", frame)
    driver.switch_to.frame(0)
    wait_for_the_page(driver)


def wait_for_the_page(driver):
    ready = (
        "return document.querySelector('[data-equations]:not(:has(.explorer:not([data-ready])))')"
    )
    until(driver, lambda: driver.execute_script(ready))
    driver.execute_script("document.documentElement.style.scrollBehavior = 'auto'")


def in_view(driver, selector):
    element = driver.find_element(By.CSS_SELECTOR, selector)
    driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
    return element


def picture_at(driver, view, control, at_start):
    """The view's pixels with the control at its first value, or at a later one."""
    if control.tag_name == "select":
        Select(control).select_by_index(0 if at_start else 1)
    else:
        driver.execute_script("arguments[0].focus({preventScroll: true})", control)
        webdriver.ActionChains(driver).send_keys(Keys.HOME if at_start else Keys.END).perform()
    # WebKit's driver can return before the page has had the key.
    until(driver, lambda: (control.get_property("value") == "0") == at_start)
    driver.execute_async_script(f"{screens.SETTLED}.then(arguments[0])")
    return view.screenshot_as_png


def move_every_explorer(driver):
    for explorer in driver.find_elements(By.CSS_SELECTOR, ".explorer:not(:has([data-per-second]))"):
        view = explorer.find_element(By.CSS_SELECTOR, ".explorer-view")
        control = explorer.find_element(By.CSS_SELECTOR, "input, select")
        driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", view)
        first = picture_at(driver, view, control, at_start=True)
        later = picture_at(driver, view, control, at_start=False)
        assert later != first, view.get_attribute("aria-label")


def sit_three_trials(driver):
    in_view(driver, ".experiment-stage")
    driver.find_element(By.CSS_SELECTOR, ".experiment [name=start]").click()
    for _ in range(3):
        answer = until(
            driver, lambda: driver.find_element(By.CSS_SELECTOR, ".experiment-answers button")
        )
        answer.click()
        until(driver, lambda answer=answer: staleness_of(answer)(driver))
    visit(driver, 2)
    assert "3 of 144" in in_view(driver, ".experiment-status").text
    assert driver.find_elements(By.CSS_SELECTOR, ".experiment-result .experiment-mark")


def solve_an_exercise(driver):
    cell = '.tag_exercise:has([id="answer-2.1"])'
    editor = in_view(driver, f"{cell} textarea")
    driver.execute_script(before_python_compiles(MANY_COMPILATIONS))
    driver.execute_script(
        "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))",
        editor,
        SOLUTION,
    )
    in_view(driver, f"{cell} [name=check]").click()
    verdict = driver.find_element(By.CSS_SELECTOR, f"{cell} [role=status]")
    stop = driver.find_element(By.CSS_SELECTOR, f"{cell} [name=stop]")
    until(driver, lambda: not stop.is_enabled() and verdict.text not in ("", "Loading Python…"))
    assert "Right." in verdict.text


def test_a_reader_can_do_a_chapter(driver):
    visit(driver, 2)
    move_every_explorer(driver)
    sit_three_trials(driver)
    solve_an_exercise(driver)

    driver.set_window_size(500, 950)
    visit(driver, 14)
    assert driver.find_elements(By.CSS_SELECTOR, ".explorer .panel")
    move_every_explorer(driver)

    visit_on_a_phone(driver, 14)
    assert driver.find_elements(By.CSS_SELECTOR, ".math.broken")
    for check in (screens.CUT_OFF, screens.NARROW_PANELS, screens.SMALL_LABELS):
        assert driver.execute_script(f"return ({check})()") == []
