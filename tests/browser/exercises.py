"""The exercises of the built book, and how to run them all."""

import json

from cuelab.course import copying
from tests.browser.site import SITE

RUN = """async ([exercises, requests]) => {
  const scripts = JSON.parse(document.querySelector(".exercise-runtime").textContent);
  const python = cuelab.python(scripts, exercises, () => {});
  const ask = (request) => new Promise((resolve) => {
    let began;
    const onStart = () => (began = performance.now());
    const onEnd = (reply) => resolve({ ...reply, seconds: (performance.now() - began) / 1000 });
    python.submit({ request, onStart, onEnd });
  });
  return Promise.all(requests.map(ask));
}"""


def built(notebook):
    return (SITE / notebook.relative_to(copying.SOURCES)).with_suffix(".html")


def shipped_with(notebook):
    parts = built(notebook).read_text(encoding="utf-8").split('class="exercise-data">')[1:]
    return [json.loads(part.split("</script>")[0]) for part in parts]


def run_all(page, shipped, codes):
    """The reply to each exercise's code in each of `codes`, from one start of Python."""
    requests = [
        {"steps": [(step, code[step]) for step in each["steps"]], "trials": {}}
        for code in codes
        for each in shipped
    ]
    replies = iter(page.evaluate(RUN, [shipped, requests]))
    return [{each["number"]: next(replies) for each in shipped} for _ in codes]


def before_python_compiles(code):
    """A script that makes the page's next Python run some JavaScript before its own WebAssembly."""
    return f"""cuelab.pythonWorker = `() => {{
      const usual = WebAssembly.instantiateStreaming;
      WebAssembly.instantiateStreaming = async (...given) => {{ {code}; return usual(...given) }};
      (${{cuelab.pythonWorker}})();
    }}`"""
