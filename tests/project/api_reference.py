#!/usr/bin/python3 -B
"""Writes docs/reference/api/ from the headers: a page for each folder, and an index of names.

It needs libclang's Python bindings (Debian: python3-clang-19) and the library's dependencies.
"""

import argparse
import re
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from api_declarations import Header, ParseError, read_headers

ROOT = Path(__file__).resolve().parents[2]
PAGES = ROOT / "docs/reference/api"
FLAGS = ["-std=c++20", "-isystem", "/usr/include/eigen3"]
COMMAND = "tests/project/api_reference.py"
NOTICE = f"<!-- Written by {COMMAND}. Edit the headers, and run that. -->"


def folder_of(header: Header) -> str:
    """Subfolders share their folder's page, and the headers in no folder are on that of hxai."""
    parts = header.path.split("/")
    return parts[1] if len(parts) > 2 else parts[0]


def title_of(header: Header) -> str:
    return header.path.removeprefix("hxai/")


def anchor_of(header: Header) -> str:
    """As GitHub makes it from the title."""
    return "#" + re.sub(r"[^\w-]", "", title_of(header))


def link_to(header: Header) -> str:
    return f"[{title_of(header)}]({folder_of(header)}.md{anchor_of(header)})"


def only_includes(header: Header) -> bool:
    return not re.search(r"(?m)^(namespace|#if)", header.source)


def is_public(header: Header) -> bool:
    return bool(header.declarations or header.macros() or only_includes(header))


def as_prose(comment: str) -> str:
    """Markdown would take a bare <hxai/...> for a tag."""
    return re.sub(r"`[^`]*`|<[\w/.]+>", lambda found: f"`{found[0].strip('`')}`", comment)


def spaced(texts: list[str]) -> str:
    """Only declarations of one line stand together."""
    joined = texts[0]
    for before, text in zip(texts, texts[1:]):
        joined += ("\n\n" if "\n" in before + text else "\n") + text
    return joined


def synopsis(header: Header) -> str:
    if only_includes(header):
        return "\n".join(f"#include <{path}>" for path in header.includes())
    blocks = [f"#define {macro} /* ... */" for macro in header.macros()]
    for namespace, declarations in groupby(header.declarations, lambda each: each.namespace):
        text = spaced(list(dict.fromkeys(each.text for each in declarations)))
        if namespace:
            text = f"{header.namespace_comment(namespace)}namespace {namespace} {{\n{text}\n}}"
        blocks.append(text)
    return "\n\n".join(blocks)


def folder_page(folder: str, headers: list[Header]) -> list[str]:
    public = [header for header in headers if is_public(header)]
    blocks = [
        "# `hxai`" if folder == "hxai" else f"# `hxai/{folder}`",
        "[By task](../api.md) · [Index of names](index.md)",
        " ·\n".join(f"[{Path(title_of(each)).stem}]({anchor_of(each)})" for each in public),
    ]
    for header in public:
        blocks += [
            f"## {title_of(header)}",
            f"[`<{header.path}>`](../../../include/{header.path})",
            as_prose(header.opening_comment()),
            f"```c++\n{synopsis(header)}\n```",
        ]
    return blocks


def index_page(headers: list[Header]) -> list[str]:
    places: dict[tuple[str, str], list[str]] = defaultdict(list)
    for header in headers:
        names = {(name, each.namespace) for each in header.declarations for name in each.names}
        for name in names | {(macro, "") for macro in header.macros()}:
            places[name].append(link_to(header))

    folders = sorted({folder_of(header) for header in headers})
    blocks = [
        "# Index of names",
        "Every public name at namespace level, with the headers that declare it. It is in `hxai`\n"
        "unless it is a macro or another namespace follows it. Members and enumerators are with\n"
        "their type. The namespaces `detail` and `kernel` are internal.\n"
        "[The API by task](../api.md) is the way in.",
        " ·\n".join(f"[{folder}]({folder}.md)" for folder in folders),
    ]
    ordered = sorted(places, key=lambda key: (key[0].lower(), key))
    for letter, keys in groupby(ordered, lambda key: key[0][0].upper()):
        entries = [
            f"- `{name}`{qualifier(namespace)}: {', '.join(places[name, namespace])}"
            for name, namespace in keys
        ]
        blocks += [f"## {letter}", "\n".join(entries)]
    return blocks


def qualifier(namespace: str) -> str:
    return "" if namespace in ("", "hxai") else f" in `{namespace.removeprefix('hxai::')}`"


def pages_of(headers: list[Header]) -> dict[str, str]:
    pages = {"index": index_page(headers)}
    for folder, members in groupby(sorted(headers, key=folder_of), folder_of):
        pages[folder] = folder_page(folder, list(members))
    return {
        f"{name}.md": "\n\n".join(filter(None, [NOTICE, *blocks])) + "\n"
        for name, blocks in pages.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if pages differ")
    only_checks = parser.parse_args().check
    try:
        wanted = pages_of(read_headers(ROOT / "include", FLAGS))
    except ParseError as error:
        sys.exit(f"The headers do not parse:\n{error}")

    present = {page.name: page.read_text("utf-8") for page in PAGES.glob("*.md")}
    stale = sorted(name for name in wanted | present if wanted.get(name) != present.get(name))
    if only_checks and stale:
        sys.exit(f"Out of date in {PAGES.relative_to(ROOT)}: {', '.join(stale)}. Run {COMMAND}.")
    for name in stale:
        if name in wanted:
            PAGES.mkdir(parents=True, exist_ok=True)
            (PAGES / name).write_text(wanted[name], "utf-8")
        else:
            (PAGES / name).unlink()


if __name__ == "__main__":
    main()
