"""Runs the `python` blocks of each page of the manual, in order, in an empty folder and with tiny budgets."""

import re
import subprocess
import sys
import tempfile

from manual import ROOT, blocks


def main() -> None:
    pages = [page for page in sorted(ROOT.glob("docs/*.md")) if blocks(page, "python")]
    if not pages:
        sys.exit("error: the manual has no `python` block")
    for page in pages:
        print(page.relative_to(ROOT), flush=True)
        program = re.sub(r"minutes=[\d.]+", "minutes=0.03", "".join(blocks(page, "python")))
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, "-c", program], cwd=folder, stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    main()
