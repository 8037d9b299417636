"""Seeded changes of web applications, judged by each one's checker, production build, routes and rendered pages.

Each application is its framework's official starter, with a page that shows Storybook's sample components. A build is
costly, so the changes are made one after another on one tree, which is judged once. Only if that fails is the first
wrong change looked for, by bisection; it is then left out, and those after it are drawn again.
"""

import json
import random
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from projects import GIT, Project

COUNT = 36
STORYBOOK = "9.1.5"
QUIET = {"NEXT_TELEMETRY_DISABLED": "1", "NG_CLI_ANALYTICS": "false", "npm_config_yes": "true", "CI": "1"}

# The codes of the refusals that the project itself calls for.
TRUE_REFUSALS = {"boundary", "outside-name", "outside-project", "side-effects", "still-used"}


@dataclass(frozen=True)
class Application(Project):
    """`prepare` runs in the new starter. `test` is its checker and its build."""

    create: str = ""
    samples: str = ""
    # Prints the routes that were built, and the HTML of those that render without a browser.
    show: str = ""

    @property
    def env(self) -> dict[str, str]:
        return super().env | QUIET

    def _fetch(self) -> None:
        shutil.rmtree(self.root.parent, ignore_errors=True)
        self.root.mkdir(parents=True)
        self.must(f"cd .. && rmdir project && npx {self.package} {self.create}")
        for package in (f"@storybook/{self.samples}", "create-storybook"):
            self.must(f"cd .. && tar xzf $(npm pack --silent {package}@{STORYBOOK}) --no-same-owner")
        samples = "../package/template/cli" if self.samples == "angular" else "../package/template/cli/ts"
        self.must(f"mkdir src/ui && cp {samples}/*.* ../package/rendererAssets/common/*.css src/ui")
        self.must(f"rm -rf src/ui/*.stories.* .git && {self.prepare} && npm install --no-audit --no-fund")
        self.must(f"git init -q && git add -A && {GIT} commit -qm published && git tag published")

    def look(self) -> str | None:
        """The routes, with the text and the samples' classes of each page. None if the checker or the build fails."""
        done = self.shell(f"({self.test}) >&2 && {self.show}")
        if done.returncode:
            print(done.stdout[-1000:], done.stderr[-2000:], flush=True)
            return None
        # A starter's page tells which file to edit, and that path follows its file.
        html = re.sub(r"(?s)<(script|style)\b.*?</\1>|\bsrc/[\w./-]+", "", done.stdout)
        return " ".join([*re.sub(r"(?s)<.*?>", " ", html).split(), *re.findall(r"storybook-[\w-]+", html)])


def _write(path: str, *lines: str) -> str:
    text = "\\n".join(lines).replace("'", "'\\''")
    return f"mkdir -p $(dirname {path}) && printf '%b\\n' '{text}' > {path}"


RENDER = "npx vite build --ssr src/render.entry.{} --outDir dist/server"
PRINT_PAGES = "for page in $(find {} -name '*.html' | sort); do echo $page; cat $page; done"

APPLICATIONS = [
    Application(
        "js",
        "create-t3-app@7.39.3",
        "npx next build --no-lint",
        create="project --CI --trpc --appRouter --noGit --noInstall",
        samples="react",
        # Its font would be downloaded, and its greeting is rendered only on request.
        prepare="sed -i -e '/next.font/d' -e '/^const geist/,/^});/d' -e 's/ className={geist.className}//'"
        " src/app/layout.tsx && sed -i '1i \"use client\";' src/ui/Page.tsx && "
        + _write(
            "src/app/samples/page.tsx",
            'import { Page } from "~/ui/Page";',
            "export default function Samples() { return <Page />; }",
        ),
        show="node -p 'Object.values(require(\"./.next/app-path-routes-manifest.json\")).sort()' && "
        + PRINT_PAGES.format(".next/server/app"),
    ),
    Application(
        "js",
        "create-vite@7.1.3",
        f"npm run build && {RENDER.format('tsx')}",
        create="project --template react-ts",
        samples="react",
        prepare="sed -i '/^import React from/d' src/ui/Button.tsx src/ui/Header.tsx"
        " && sed -i -e \"1i import { Page } from './ui/Page'\" -e 's#<h1>#<Page /><h1>#' src/App.tsx && "
        + _write(
            "src/render.entry.tsx",
            "import { renderToString } from 'react-dom/server'",
            "import App from './App.tsx'",
            "console.log(renderToString(<App />))",
        ),
        show="node dist/server/render.entry.js",
    ),
    Application(
        "js",
        "create-vue@3.18.5",
        f"npx vue-tsc --build && npx vite build && {RENDER.format('ts')}",
        create="project --ts --router --pinia",
        samples="vue3",
        prepare="sed -i -e 's/createWebHistory(/(import.meta.env.SSR ? createMemoryHistory : createWebHistory)(/'"
        " -e 's/{ createRouter,/& createMemoryHistory,/' src/router/index.ts && sed -i -e 's#</h1>#&<Page />#'"
        " -e \"1i <script setup lang='ts'>\\nimport Page from '@/ui/Page.vue'\\n</script>\" src/views/AboutView.vue && "
        + _write(
            "src/render.entry.ts",
            "import { createSSRApp } from 'vue'",
            "import { renderToString } from 'vue/server-renderer'",
            "import App from './App.vue'",
            "import router from './router'",
            "async function render() {",
            "  for (const { path } of router.getRoutes()) {",
            "    await router.push(path)",
            "    console.log(path, await renderToString(createSSRApp(App).use(router)))",
            "  }",
            "}",
            "render()",
        ),
        show="node dist/server/render.entry.js",
    ),
    Application(
        "js",
        "sv@0.9.15",
        "npm run check && npm run build",
        create="create project --template demo --types ts --no-add-ons --no-install",
        samples="svelte",
        prepare=_write("src/routes/samples/+page.ts", "export const prerender = true;")
        + " && "
        + _write(
            "src/routes/samples/+page.svelte",
            "<script lang='ts'>import Page from '../../ui/Page.svelte';</script>",
            "<Page />",
        ),
        show='grep -o \'id: "[^"]*"\' .svelte-kit/output/server/manifest-full.js && '
        + PRINT_PAGES.format(".svelte-kit/output/prerendered"),
    ),
    Application(
        "js",
        "@angular/cli@20.3.2",
        "npx ng build",
        create="new project --ssr --defaults --skip-git --skip-install --skip-tests",
        samples="angular",
        prepare="sed -i -e \"1i import { PageComponent } from '../ui/page.component';\""
        " -e \"s#= \\[\\]#= [{ path: '', component: PageComponent }]#\" src/app/app.routes.ts",
        show="cat dist/project/prerendered-routes.json && " + PRINT_PAGES.format("dist/project/browser"),
    ),
]

# What each kind of case picks, by the text alone. The first group is the name.
PATTERNS = {
    "rename-prop": r"(?m)^\s+(?:@(?:In|Out)put\(\)\s+)(\w+)|^\s+(\w+)\??: [\w'(][^=\n]*(?:=> void)?;$",
    "rename-type": r"(?m)^\s*(?:export )?(?:interface|type|class) (\w+)\b",
    "rename-value": r"(?m)^\s{0,2}(?:export )?(?:const|let|(?:async )?function) (\w+)",
    "move": r"(?m)^(?:export )?(?:const|interface|type|class|function) (\w+)",
    "delete": r"(?m)^export (?:const|interface|type|function) (\w+)",
}
KINDS = ["rename-prop"] * 3 + ["rename-component", "move-file"] * 2 + ["rename-type", "rename-value", "move", "delete"]
SOURCES = (".ts", ".tsx", ".vue", ".svelte")


def _together(app: Application) -> list[str]:
    """The command that renames the samples' button, its files and one of its props, as one change."""
    [path] = [it for it in app.must("git ls-files src/ui").split() if re.search(r"(?i)/button\.(?!css)", it)]
    before = re.split(r"primary\?:|primary = false;", (app.root / path).read_text())[0].split("\n")
    prop = f"{path}:{len(before)}:{len(before[-1]) + 1}"
    name = "KnobComponent" if app.samples == "angular" else "Knob"
    steps = [{"op": "rename-symbol", "target": target, "to": to} for target, to in ((prop, "main"), (path, name))]
    recipe = app.root.with_name("together.json")
    recipe.write_text(json.dumps({"operations": steps}))
    return ["run", str(recipe)]


def _draw(app: Application, kind: str, number: int, generator: random.Random) -> list[str] | None:
    if number == 0:
        return _together(app)
    files = [Path(line) for line in app.must("git ls-files src").splitlines() if ".entry." not in line]
    if kind == "move-file":
        path = generator.choice([path for path in files if path.suffix in (*SOURCES, ".css")])
        return ["move-file", str(path), f"src/moved{number}/{path.name}"]
    if kind == "rename-component":
        components = [it for it in files if it.suffix in SOURCES and (it.name[0].isupper() or ".component." in it.name)]
        suffix = "Component" if app.samples == "angular" else ""
        return ["rename", str(generator.choice(components)), f"FreshPart{number}{suffix}"]
    suffixes = SOURCES if kind.startswith("rename") else (".ts", ".tsx")
    found = []
    for path in (path for path in files if path.suffix in suffixes):
        text = (app.root / path).read_text()
        for match in re.finditer(PATTERNS[kind], re.split(r"<style\b", text)[0]):
            start = match.start(match.lastindex or 0)
            line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
            found.append((path, f"{path}:{line}:{column}", text[start].isupper()))
    if not found:
        return None
    path, target, is_capital = generator.choice(found)
    if kind == "move":
        return ["move", target, str(path.with_name(f"part{number}{path.suffix}"))]
    return (
        ["delete", target] if kind == "delete" else ["rename", target, f"{'F' if is_capital else 'f'}reshName{number}"]
    )


def _attempt(binary: Path, app: Application, command: list[str]) -> str:
    done = subprocess.run([binary, "--json", *command, "--skip-tests"], cwd=app.root, env=app.env, capture_output=True)
    reply = json.loads(done.stdout)
    error = reply.get("error", {})
    details = [*error.get("notes", []), *reply.get("plan", {}).get("undecided", [])]
    print(app.name, *command, reply["status"], error.get("message", ""), *details[:3], flush=True)
    if reply["status"] == "applied":
        app.must(f"git add -A && {GIT} commit -qm changed")
        return "applied"
    return "true refusal" if error.get("code") in TRUE_REFUSALS else "not applied"


def _first_wrong(app: Application, commits: list[str], expected: str) -> int:
    """The index of the first of `commits` that is wrong. The last one is."""
    low, high = 0, len(commits) - 1
    while low < high:
        middle = (low + high) // 2
        app.must(f"git reset -q --hard {commits[middle]}")
        low, high = (middle + 1, high) if app.look() == expected else (low, middle)
    return low


def sweep(binary: Path, app: Application, seed: int, count: int | None) -> dict[str, Any]:
    app.reset()
    app.must("git reset -q --hard published")
    expected = app.look()
    if expected is None:
        raise RuntimeError(f"{app.name} does not build as it is")
    outcomes: dict[int, str] = {}
    while len(outcomes) < (count or COUNT):
        applied = {}
        for number in range(len(outcomes), count or COUNT):
            generator = random.Random(f"{seed} {app.name} {number}")
            kinds = [KINDS[number % len(KINDS)], "move-file"]
            command = next(filter(None, (_draw(app, kind, number, generator) for kind in kinds)))
            outcomes[number] = _attempt(binary, app, command)
            if outcomes[number] == "applied":
                applied[number] = app.must("git rev-parse HEAD").strip()
        if applied and app.look() != expected:
            wrong = list(applied)[_first_wrong(app, list(applied.values()), expected)]
            print(app.name, "WRONG: case", wrong, applied[wrong], flush=True)
            app.must(f"git reset -q --hard {applied[wrong]}~1")
            outcomes = {number: it for number, it in outcomes.items() if number < wrong} | {wrong: "wrong"}
    return {"starter": app.package, "seed": seed, "outcomes": dict(Counter(outcomes.values()))}
