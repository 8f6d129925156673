"""Prints the code of one language in a page of the manual, so that it can be run: page.py PAGE LANGUAGE."""

import re
import sys
from pathlib import Path


def main() -> None:
    page, language = sys.argv[1:]
    text = Path(page).read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{re.escape(language)}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    if not blocks:
        sys.exit(f"{page} has no {language}")
    sys.stdout.buffer.write("\n".join(blocks).encode())


if __name__ == "__main__":
    main()
