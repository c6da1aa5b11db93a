"""A student who runs the starters, as downloaded, against a live server."""

import html
import json
import os
import re
import subprocess
import sys

import requests


class Student:
    def __init__(self, server, folder, classmates=()):
        self.url, self.folder = server.url, folder
        [self.teacher] = server.add("teacher", organizer=True)
        [self.remote] = server.add("ada")
        self.teacher.create_course([self.remote, *classmates])
        self.pages = requests.Session()
        self.pages.trust_env = False
        self.pages.get(self.remote.link)
        self.pages.post(self.remote.link, {"csrfmiddlewaretoken": self.pages.cookies["csrftoken"]})

    def open(self, table=None, slug="line", rules=None, **sections):
        self.teacher.open(
            table, slug, rules={"refits": 2, **(rules or {"daily_limit": 0})}, **sections
        )

    def fetch(self, slug, name=""):
        response = self.pages.get(f"{self.url}/c/{slug}/starters/{name}")
        assert response.ok, response.text
        return response.content.decode()

    def run(self, *command, token=None, typed=None):
        env = {"HOLDOUT_TOKEN": self.remote.token if token is None else token}
        env |= {"LC_ALL": "C.UTF-8", "no_proxy": "127.0.0.1"}
        done = subprocess.run(
            command,
            input=typed,
            cwd=self.folder,
            env=os.environ | env,
            capture_output=True,
            text=True,
            timeout=300,
            start_new_session=True,  # with no terminal, a prompt reads `typed`
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def notebook(self, slug, then=""):
        import nbclient
        import nbformat

        book = nbformat.reads(self.fetch(slug, "python.ipynb"), as_version=4)
        nbformat.validate(book)
        book.cells.append(nbformat.v4.new_code_cell(then))
        env = os.environ | {"HOLDOUT_TOKEN": self.remote.token, "no_proxy": "127.0.0.1"}
        nbclient.NotebookClient(book, startup_timeout=180).execute(env=env, cwd=self.folder)
        assert self.remote.token not in json.dumps(book)
        return "".join(
            out.get("text", "") for cell in book.cells for out in cell.get("outputs", [])
        )

    def script(self, slug, then=""):
        """The notebook's code, without Jupyter."""
        cells = json.loads(self.fetch(slug, "python.ipynb"))["cells"]
        code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
        return self.run(sys.executable, "-c", "\n".join([*code, then]))

    def document(self, slug, then=""):
        (self.folder / "starter.qmd").write_text(
            self.fetch(slug, "r.qmd") + f"\n```{{r}}\n{then}\n```\n"
        )
        knit = 'knitr::opts_chunk$set(error = FALSE); knitr::knit("starter.qmd", "starter.md")'
        self.run("Rscript", "-e", knit)
        knitted = (self.folder / "starter.md").read_text()
        assert self.remote.token not in knitted
        return "\n".join(re.findall(r"^## (.*)", knitted, re.MULTILINE))

    def snippet(self, slug, language, **how):
        code = re.search(rf'<pre id="snippet-{language}".*?>(.*?)</pre>', self.fetch(slug), re.S)[1]
        (self.folder / "snippet").write_text(html.unescape(code))
        program = {"Python": sys.executable, "R": "Rscript", "curl": "sh"}[language]
        return self.run(program, "snippet", **how)

    def submissions(self, slug):
        return self.remote.get(f"/competitions/{slug}/submissions").json()["rows"]

    def refits(self, slug):
        return self.remote.get(f"/competitions/{slug}/refits").json()["rows"]

    def reference(self, slug, name):
        rows = self.remote.board(slug=slug)["rows"]
        return next(row["score"] for row in rows if row["team"] == name)


def printed_scores(output, part="public"):
    return [float(score) for score in re.findall(rf"^{part} .*: (\S+) \+/- ", output, re.M)]
