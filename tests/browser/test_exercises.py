"""Exercises in the browser: every one of the book's, and the editor on a small student's book."""

import json
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cuelab.course import editors
from tests.browser.exercises import before_python_compiles, built, run_all, shipped_with
from tests.exercises import small_book
from tests.exercises.chapters import NOTEBOOKS, exercises_of, for_the_page
from tests.exercises.small_book import SOLUTION

SLOW = {"timeout": 120_000}


class Exercise:
    def __init__(self, page, number):
        self.cell = page.locator(".tag_exercise", has=page.locator(f'[id="answer-{number}"]'))
        self.editor, self.verdict = map(self.cell.get_by_role, ["textbox", "status"])
        self.printed, self.error, self.tick, self.warning = (
            self.cell.locator(f".exercise-{name}")
            for name in ["printed", "error", "tick", "warning"]
        )

    def press(self, name):
        self.cell.get_by_role("button", name=name, exact=True).click()

    def check(self, code):
        self.editor.fill(code)
        self.press("Check")
        expect(self.cell.get_by_role("button", name="Stop")).to_be_disabled(**SLOW)
        return self.verdict.inner_text()


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def small(browser, tmp_path_factory):
    book = small_book.write(tmp_path_factory.mktemp("exercises") / "a book", student=True)
    assert "The exercises are static" not in small_book.build(book)
    return book / "_build" / "html"


@pytest.fixture(scope="module")
def served(small):
    """The small book's page, from a server. `/other/` is a second copy on the same host."""

    class Copies(Quiet):
        def translate_path(self, path):
            return super().translate_path(path.removeprefix("/other"))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Copies, directory=small)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/small.html"
        server.shutdown()


@pytest.fixture
def no_python(page):
    """A page whose Python never arrives, for the tests that do not need it."""
    page.context.route("**/_static/python/*", lambda route: route.fulfill(body=""))
    return page


def test_every_stub_waits_and_every_solution_is_right(page):
    """Starting Python takes seconds, so one start serves the exercises of all the built pages."""
    shipped, stubs, solutions = [], {}, {}
    for path in NOTEBOOKS:
        here, exercises = shipped_with(path), for_the_page(path)
        assert [each["number"] for each in here] == list(exercises)
        notes = built(path).read_text(encoding="utf-8").count("This exercise is for the notebook")
        assert notes == len(exercises_of(path)) - len(here)
        shipped += here
        stubs |= {each["number"]: each["stub"] for each in here}
        solutions |= {number: each.solution for number, each in exercises.items()}
    assert shipped
    page.goto(built(NOTEBOOKS[0]).as_uri())
    replies = run_all(page, shipped, [stubs, solutions])
    faults = [
        f"{number}: {reply.get('error') or reply['verdict']}"
        for wanted, each in zip(["Not answered", "Right"], replies, strict=True)
        for number, reply in each.items()
        if not reply["verdict"].startswith(wanted)
    ]
    assert not faults, "\n".join(faults)


def test_a_reader_works_a_problem_in_steps_on_a_chapters_page(page):
    path, exercises = next(
        (path, steps)
        for path in NOTEBOOKS
        if (steps := {n: each for n, each in for_the_page(path).items() if n[-1].isalpha()})
    )
    page.goto(built(path).as_uri())
    for number, exercise in exercises.items():
        step = Exercise(page, number)
        assert step.editor.input_value() == exercise.stub
        assert step.check(exercise.solution) == "Right."
        assert step.printed.inner_text()


def test_a_reader_errs_loops_stops_solves_and_hands_in(page, served, tmp_path):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(served)
    exercise, other = Exercise(page, "2.1"), Exercise(page, "2.3")
    exercise.editor.focus()
    assert not [url for url in asked if "/python/" in url]
    exercise.press("Check")
    expect(exercise.cell.get_by_role("progressbar")).to_be_visible()
    expect(exercise.verdict).to_contain_text("Not answered yet", **SLOW)
    expect(exercise.cell.get_by_role("progressbar")).to_be_hidden()

    markup = "<img src=x onerror=alert(1)> $x$ é"
    assert "ValueError" in exercise.check(f"print('{markup}')\nraise ValueError('{markup}')")
    assert exercise.printed.inner_text() == f"{markup}\n"
    assert f"line 2\n    raise ValueError('{markup}')" in exercise.error.inner_text()
    assert markup in exercise.check(f"fused_sd = lambda a, b: '{markup}'")
    assert not exercise.cell.locator("img").count()

    exercise.check("np.allclose = np.pi = 3; exit()")
    assert "yours gives 4.0" in exercise.check("help(np.hypot); fused_sd = max")
    assert "hypotenuse" in exercise.printed.inner_text()

    exercise.editor.fill("while True:\n    print('again')")
    exercise.press("Check")
    expect(exercise.printed).to_contain_text("characters are shown", **SLOW)
    other.press("Check")
    expect(other.verdict).to_contain_text("Waiting for exercise 2.1")
    exercise.press("Stop")
    expect(exercise.verdict).to_have_text("Stopped.")
    expect(other.verdict).to_contain_text("Not answered yet", **SLOW)

    assert exercise.check(SOLUTION) == "Right."
    page.reload()
    expect(exercise.editor).to_have_value(SOLUTION)
    expect(exercise.tick).to_be_visible()
    expect(other.tick).to_be_hidden()
    with page.expect_download() as download:
        other.press("Save answers")
    assert download.value.suggested_filename == "small-answers.py"
    download.value.save_as(tmp_path / "answers.py")
    text = (tmp_path / "answers.py").read_text(encoding="utf-8")
    assert f"# %% Exercise 2.1: solved\n{SOLUTION}" in text
    assert "mean = ...  # </script><b>" in text.partition("# %% Exercise 2.3: not solved")[2]
    marked = subprocess.check_output([sys.executable, tmp_path / "answers.py"], text=True)
    assert marked.startswith("2.1: Right.\n2.3: Not answered")

    exercise.press("Reset")
    expect(exercise.editor).to_have_value(small_book.CELLS[1][0])
    expect(exercise.tick).to_be_hidden()
    exercise.press("Undo reset")
    expect(exercise.tick).to_be_visible()
    exercise.editor.fill("changed")
    expect(exercise.tick).to_be_hidden()
    expect(exercise.verdict).not_to_have_text("Right.")


def test_a_broken_answer_does_not_stop_the_marking_of_the_next(no_python, served, tmp_path):
    no_python.goto(served)
    Exercise(no_python, "2.1").editor.fill("def fused_sd(:")
    other = Exercise(no_python, "2.3")
    other.editor.fill("mean = 53.667 + len('''\\n'.'''[:2]) * len('\\\\')")
    with no_python.expect_download() as download:
        other.press("Save answers")
    download.value.save_as(tmp_path / "answers.py")
    marked = subprocess.check_output([sys.executable, tmp_path / "answers.py"], text=True)
    assert marked.startswith("2.1: Stopped with an error")
    assert marked.endswith("2.3: Right.\n")


def test_a_runtime_that_does_not_arrive_is_said_and_asked_for_again(no_python, served):
    no_python.goto(served)
    exercise = Exercise(no_python, "2.1")
    assert "could not start" in exercise.check(SOLUTION)
    with no_python.expect_request("**/_static/python/*"):
        exercise.press("Check")


def test_webassembly_that_will_not_start_is_said(page, served):
    page.goto(served)
    page.evaluate(before_python_compiles("throw new RangeError('Out of memory')"))
    assert Exercise(page, "2.1").check(SOLUTION) == "Python could not start. Out of memory"


def test_two_tabs_share_their_work_and_two_copies_do_not(no_python, served):
    first, second, copy = no_python, no_python.context.new_page(), no_python.context.new_page()
    for tab, address in [(first, served), (second, served), (copy, served)]:
        tab.goto(address.replace("/small", "/other/small") if tab is copy else address)
    Exercise(first, "2.1").editor.fill("one")
    Exercise(second, "2.3").editor.fill("two")
    Exercise(copy, "2.3").editor.fill("another book")
    expect(Exercise(second, "2.1").editor).to_have_value("one")
    first.reload()
    assert [Exercise(first, n).editor.input_value() for n in ("2.1", "2.3")] == ["one", "two"]


@pytest.mark.parametrize(
    "fault",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
        "Storage.prototype.getItem = () => { throw new DOMException('', 'SecurityError') }",
        "localStorage.setItem('cuelab.exercise.2.1@/', '{\"format\": 99}')",
    ],
)
def test_storage_that_fails_is_said_and_not_written_over(no_python, served, fault):
    no_python.goto(served)
    no_python.evaluate(f"() => {{ {fault} }}")
    exercise = Exercise(no_python, "2.1")
    exercise.editor.fill("mine")
    expect(exercise.warning).to_contain_text("will not survive a reload")
    expect(exercise.editor).to_have_value("mine")
    assert "mine" not in no_python.evaluate("JSON.stringify(localStorage)")


def test_an_answer_to_an_earlier_edition_keeps_its_code_and_loses_its_tick(no_python, served):
    no_python.goto(served)
    record = json.dumps({"format": 1, "code": "mine", "from": "old = ...", "passed": "mine"})
    no_python.evaluate("(record) => localStorage.setItem('cuelab.exercise.2.1@/', record)", record)
    no_python.reload()
    exercise = Exercise(no_python, "2.1")
    expect(exercise.editor).to_have_value("mine")
    expect(exercise.tick).to_be_hidden()
    expect(exercise.warning).to_contain_text("has changed")


def test_the_keyboard_indents_and_tab_leaves_the_editor(no_python, served):
    no_python.goto(served)
    exercise, keyboard = Exercise(no_python, "2.1"), no_python.keyboard
    exercise.editor.fill("")
    keyboard.type("if a:\nb\n")
    keyboard.press("Backspace")
    keyboard.type("c")
    expect(exercise.editor).to_have_value("if a:\n    b\nc")
    keyboard.press("Control+]")
    expect(exercise.editor).to_have_value("if a:\n    b\n    c")
    keyboard.press("Control+a")
    keyboard.press("Control+[")
    expect(exercise.editor).to_have_value("if a:\nb\nc")
    with no_python.expect_request("**/_static/python/*"):
        keyboard.press("Control+Enter")
    keyboard.press("Tab")
    expect(exercise.cell.get_by_role("button", name="Check")).to_be_focused()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_an_editor_fits_a_phone_and_passes_axe(new_page, small, theme):
    page = new_page(viewport={"width": 390, "height": 800}, color_scheme=theme)
    page.route("**/_static/python/*", lambda route: route.fulfill(body=""))
    page.goto((small / "small.html").as_uri())
    exercise = Exercise(page, "2.1")
    exercise.check(f"{SOLUTION}\n# {'long ' * 40}\n{'x' * 200}")
    assert exercise.editor.evaluate("area => area.scrollHeight <= area.clientHeight + 1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not Axe().run(page, context=".tag_exercise").response["violations"]


def test_a_students_site_has_no_solution_and_says_what_is_for_the_notebook(small):
    for path in small.rglob("*"):
        assert not path.is_file() or b"Reliabilities are what" not in path.read_bytes(), path
    html = (small / "small.html").read_text(encoding="utf-8")
    assert html.count(editors.FOR_THE_NOTEBOOK.split(":")[0]) == 2
