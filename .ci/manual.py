"""Checks the manual against the binaries in target/release, or in the folder that TABULA_BINARIES names.

- Every relative link must lead to a file, and every anchor to a heading. So must each page that the code names.
- Every `tabula` and `bench-sweep` command in a `console` or `text` block, or in a sentence, must use only the
  subcommands and flags that `--help` lists.
- The `sh` blocks of each page must succeed. They run in order in an empty folder, with tiny budgets.
- The `python` blocks are run by .ci/python.
- The Rust blocks of docs/rust.md are doctests of `pipeline`. Any other must be a quotation of the example Pig.

If TABULA_TEST_MINIMAL names the folder of a build without libtorch, that build runs each command that it can.

While a page runs, `tabula`, `bench-sweep` and `cargo` on its PATH are this script, which shrinks the command's budget
and then runs the real program.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

SCRIPT = Path(__file__).resolve()
ROOT = SCRIPT.parent.parent
BINARIES = Path(os.environ.get("TABULA_BINARIES", ROOT / "target/release")).resolve()
DOCTESTED_PAGE = ROOT / "docs/rust.md"
QUOTED_EXAMPLE = ROOT / "crates/cli/examples/pig.rs"
PAGES_AT_ONCE = 2
SECONDS_FOR_A_PAGE = 300

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LANGUAGES = {"sh", "console", "text", "rust", "toml", "json", "python"}
COMMAND = re.compile(r"(?:^|[\s/'])(tabula|bench-sweep|xtask(?= train| gpu-check)) +([a-z][\w-]*)?([^#'\n]*)")
FLAG = re.compile(r"(?<![\w=-])--[a-z][a-z-]*")

GAMES = {"blob", "chess", "connect-four", "go", "othello"}
# What a person would type into each interactive command.
TYPED = {
    "advise": "Ann, Bo, Cy\nCy\nquit\n",
    "gtp": "genmove black\nquit\n",
    "play": "hint\nmoves\nquit\n",
    "uci": "uci\nisready\nposition startpos\ngo nodes 8\nquit\n",
}


def blocks(page: Path, *languages: str) -> list[str]:
    """The text of the page's fenced blocks in these languages."""
    return [text for language, text in BLOCK.findall(page.read_text()) if language in languages]


def prose(page: Path) -> str:
    """The page without its fenced blocks."""
    return BLOCK.sub("", page.read_text())


# Reading the pages.


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link: str, source: Path, folder: Path) -> bool:
    path, _, anchor = link.partition("#")
    target = folder / path if path else source
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)]+)\)", prose(page)):
        if "://" not in link and not leads_somewhere(link, page, page.parent):
            yield f"the link {link} is broken"


def broken_links_in_code() -> Iterator[str]:
    files = subprocess.check_output(["git", "ls-files", "*.rs", ".ci"], cwd=ROOT, text=True).splitlines()
    for file in files:
        for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", (ROOT / file).read_text()):
            if not leads_somewhere(link, ROOT / file, ROOT):
                yield f"{file}: the link {link} is broken"


@cache
def help_of(program: str, *subcommand: str) -> str:
    folder = Path(os.environ.get("TABULA_TEST_MINIMAL", BINARIES))
    return subprocess.check_output([str(folder / program), *subcommand, "--help"], text=True)


def unknown_commands(page: Path) -> Iterator[str]:
    # An indented line goes on with the command above it.
    texts = [re.sub(r"\n +", " ", block) for block in blocks(page, "console", "text")]
    texts += re.findall(r"`([^`]+)`", prose(page).replace("\n", " "))
    for text in texts:
        for program, subcommand, rest in COMMAND.findall(text):
            if program == "xtask":
                program = "tabula" if subcommand == "train" else "bench-sweep"
            is_listed = re.search(rf"^ +(- )?{subcommand}[: ]", help_of(program), re.MULTILINE)
            if subcommand and not is_listed:
                yield f"there is no command `{program} {subcommand}`"
                continue
            for flag in FLAG.findall(rest):
                # The suites of bench-sweep share one help.
                usage = help_of(program, subcommand) if program == "tabula" and subcommand else help_of(program)
                if flag not in FLAG.findall(usage):
                    yield f"`{program} {subcommand}` has no flag {flag}"


def unchecked_blocks(page: Path) -> Iterator[str]:
    for language, text in BLOCK.findall(page.read_text()):
        if language not in LANGUAGES:
            yield f"a block is fenced as `{language}`, and not as one of {', '.join(sorted(LANGUAGES))}"
        if language == "rust" and page != DOCTESTED_PAGE and text not in QUOTED_EXAMPLE.read_text():
            yield f"a Rust block is not a quotation of {QUOTED_EXAMPLE.name}, so nothing compiles it"


# Running the pages.


def run_page(page: Path) -> str | None:
    """Runs the page's `sh` blocks, and gives their output if one fails."""
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+", errors="replace") as output:
        folder = Path(scratch)
        (folder / "fixtures").symlink_to(ROOT / "fixtures")
        (folder / "bin").mkdir()
        for program in ["tabula", "bench-sweep", "cargo"]:
            stand_in = folder / "bin" / program
            stand_in.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-S", str(SCRIPT), program])} "$@"\n')
            stand_in.chmod(0o755)

        path = f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        shell = subprocess.Popen(
            ["bash", "-euxo", "pipefail", "-c", "".join(blocks(page, "sh"))],
            cwd=folder,
            env=os.environ | {"PATH": path, "HOME": scratch, "TABULA_BINARIES": str(BINARIES)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = shell.wait(SECONDS_FOR_A_PAGE)
            failure = f"a block ended with status {status}" if status else None
        except subprocess.TimeoutExpired:
            failure = f"its blocks took more than {SECONDS_FOR_A_PAGE} s"
        finally:
            # A block that fails may leave a command running in the background.
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()

        print(f"{page.relative_to(ROOT)}: {time.monotonic() - began:.0f} s", flush=True)
        output.seek(0)
        return failure and f"{failure}:\n{output.read()}"


def check_manual() -> int:
    manual = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    other_pages = [ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", ROOT / "fixtures/README.md"]

    faults = list(broken_links_in_code())
    for page in manual + other_pages:
        found = [*broken_links(page), *unchecked_blocks(page)]
        # The changelog also names commands and flags that are gone.
        if page.name != "CHANGELOG.md":
            found += unknown_commands(page)
        faults += [f"{page.relative_to(ROOT)}: {fault}" for fault in found]

    runnable = [page for page in manual if blocks(page, "sh")]
    if not runnable:
        faults.append("the manual has no `sh` block")
    with ThreadPoolExecutor(PAGES_AT_ONCE) as pool:
        for page, failure in zip(runnable, pool.map(run_page, runnable), strict=True):
            if failure:
                faults.append(f"{page.relative_to(ROOT)}: {failure}")

    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    return 1 if faults else 0


# Standing in for the programs.


def without(words: list[str], flag: str) -> list[str]:
    """The command with this flag and its value left out."""
    if flag not in words:
        return words
    index = words.index(flag)
    return words[:index] + words[index + 2 :]


def with_flags(words: list[str], **values: object) -> list[str]:
    """The command with these flags, in place of any values that it gave them."""
    for name, value in values.items():
        flag = "--" + name.replace("_", "-")
        words = [*without(words, flag), flag, str(value)]
    return words


def shrink_player(player: str) -> str:
    is_model = player in GAMES or Path(player).exists()
    if is_model:
        return f"{player},simulations=4"
    player = re.sub(r"clock=[\d.+]+", "clock=0.1+0.001", player)
    return re.sub(r"(simulations|movetime)=[1-9]\d*", r"\1=4", player)


def shrink_tabula(words: list[str]) -> list[str]:
    match words[0]:
        case "experiment":
            budget = shrink_tabula(["train", *words[1:]])[1:] if "--vary" in words else words[1:]
            return with_flags(["experiment", *budget], games=2, simulations=2)
        case "train" | "trainer":
            # A budget of games, unlike one of time, leaves the same files on a slow machine as on a fast one.
            words = with_flags(without(words, "--minutes"), iterations=1, games_per_iter=4)
            settings = ["strength.final_games=2", "strength.games=0", "selfplay.max_plies=24", "training.batch_size=16"]
            if not any(word.startswith("search.simulations=") for word in words):
                settings.append("search.simulations=2")
            return words + [f"--set={setting}" for setting in settings]
        case "match":
            players = [shrink_player(player) for player in words[2:4]]
            return with_flags(words[:2] + players + words[4:], games=2)
        case "tournament":
            return with_flags(words, games=2)
        case "rate" if "--movetime" in words:
            return with_flags(words, games=2, simulations=2, movetime=1)
        case "rate":
            return with_flags(words, games=2, simulations=2, clock="0.1+0.001")
        case "tune":
            return with_flags(words, games=2, movetime=1)
        case "grade" | "review" if "--movetime" in words:
            return with_flags(words, movetime=1)
        case "review" if words[1].endswith(".json"):
            return with_flags(words, worlds=2)
        case "grade" | "play" | "review":
            return with_flags(words, simulations=2)
        case _:
            return words


def shrink_bench_sweep(words: list[str]) -> list[str]:
    # Of each list or range of counts, only the first value is measured.
    words = [re.sub(r"^(\d+)[,:].*", r"\1", word) for word in words]
    runs_every_suite = not words
    if runs_every_suite:
        words = with_flags(words, game="blob", network="mlp:1x8", precision="fp32", samples=300, epochs=1)
    if words[0] != "backends":
        words = with_flags(words, simulations=2)
    return with_flags(words, seconds=0.05, threads=1, batch_size=16)


def run_program(program: str, words: list[str], typed: str | None = None) -> int:
    """Runs the build without libtorch if there is one and it serves, because it starts much sooner."""
    folder = BINARIES
    if minimal := os.environ.get("TABULA_TEST_MINIMAL"):
        answer = subprocess.run([str(Path(minimal) / program), "backend-for", *words], capture_output=True, text=True)
        if answer.stdout == "native\n":
            folder = Path(minimal)
    return subprocess.run([str(folder / program), *words], input=typed, text=True).returncode


def stand_in_for(command: list[str]) -> int:
    match command:
        case ["cargo", "xtask", "test"]:
            # The full check runs the tests as a step of their own.
            return 0
        case ["cargo", "xtask", "train", *words]:
            return stand_in_for(["tabula", "train", *words])
        case ["cargo", "xtask", "tabula" | "bench-sweep" as program, *words]:
            return stand_in_for([program, *words])
        case ["tabula", *words]:
            return run_program("tabula", shrink_tabula(words), TYPED.get(words[0]))
        case ["bench-sweep", *words]:
            return run_program("bench-sweep", shrink_bench_sweep(words))
        case _:
            print(f"error: CI cannot run `{shlex.join(command)}`; fence it as `console`", file=sys.stderr)
            return 1


if __name__ == "__main__":
    sys.exit(stand_in_for(sys.argv[1:]) if sys.argv[1:] else check_manual())
