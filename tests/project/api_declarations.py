"""Finds the public declarations of C++ headers, as their source spells them, without bodies.

libclang says what is declared, where, and with what access. The text is cut from the header itself,
as clang's own printing loses its spelling. That relies on clang-format, which starts each
declaration on a line of its own.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Diagnostic, Index, TranslationUnit

INTERNAL_NAMESPACES = {"detail", "kernel", ""}
LONGEST_INITIALIZER_LINES = 4

CLASSES = {
    CursorKind.CLASS_DECL,
    CursorKind.STRUCT_DECL,
    CursorKind.UNION_DECL,
    CursorKind.CLASS_TEMPLATE,
    CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION,
}
FUNCTIONS = {
    CursorKind.FUNCTION_DECL,
    CursorKind.FUNCTION_TEMPLATE,
    CursorKind.CXX_METHOD,
    CursorKind.CONSTRUCTOR,
    CursorKind.DESTRUCTOR,
    CursorKind.CONVERSION_FUNCTION,
}
VARIABLES = {CursorKind.VAR_DECL, CursorKind.FIELD_DECL}
NAMELESS = {CursorKind.STATIC_ASSERT, CursorKind.CXX_ACCESS_SPEC_DECL, CursorKind.USING_DIRECTIVE}

TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/                             # comments
      | R"(\w*)\(.*?\)\1" | "(?:\\.|[^"\\])*"            # strings
      | \d[\w.']* | '(?:\\.|[^'\\])*'                    # numbers, with separators; characters
      | \w+ | :: | \S""",
    re.VERBOSE | re.DOTALL,
)
COMMENT_ABOVE = re.compile(r" *//(?!/<| NOLINT)")
COMMENT_AFTER = re.compile(r" *//(?! NOLINT).*(?:\n *///<.*)*")
# What comes before the braces of a requires-expression, which are not a function's body.
BEFORE_REQUIREMENTS = re.compile(r"(requires|&&|\|\|)\s+requires\s*(\([^{]*\))?\s*$")


class ParseError(Exception):
    pass


@dataclass(frozen=True)
class Declaration:
    namespace: str
    names: frozenset[str]  # its own, and those of its hidden friends
    text: str


@dataclass
class Header:
    path: str  # as it is included
    source: str
    declarations: list[Declaration] = field(default_factory=list)

    def opening_comment(self) -> str:
        found = re.match(r"#pragma once\n+((?://(?!/).*\n)+)", self.source)
        return re.sub(r"(?m)^// ?", "", found[1]).strip() if found else ""

    def namespace_comment(self, namespace: str) -> str:
        found = re.search(rf"(?m)((?:^///.*\n)+)namespace {namespace} {{", self.source)
        return found[1] if found else ""

    def includes(self) -> list[str]:
        return re.findall(r"(?m)^#include <(hxai/.*)>", self.source)

    def macros(self) -> list[str]:
        """From the text, so that those of every branch of an #if are found."""
        return sorted(set(re.findall(r"(?m)^# *define (\w+)", self.source)))


class Spelling:
    """The text of one header's declarations."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.lines = source.splitlines(keepends=True)

    def of(self, cursor: Cursor) -> str:
        first_line = self._first_line(cursor)
        return self._comment_above(first_line) + self._declaration(cursor, self._offset(first_line))

    def _declaration(self, cursor: Cursor, start: int) -> str:
        if cursor.kind in FUNCTIONS or cursor.kind == CursorKind.FRIEND_DECL:
            return self._function(start)
        if cursor.kind in CLASSES:
            return self._class(cursor, start)
        end = self._find(start, ";") + 1
        is_long = self.source.count("\n", start, end) >= LONGEST_INITIALIZER_LINES
        if cursor.kind in VARIABLES and is_long:
            head = self.source[start:self._find(start, "=", "{", ";")]
            return head.rstrip() + " = /* ... */;" + self._comment_after(end)
        return self.source[start:end] + self._comment_after(end)

    def _function(self, start: int) -> str:
        end = self._find(start, "{", ":", ";")
        while BEFORE_REQUIREMENTS.search(self.source, start, end):
            end = self._find(self._find(end + 1, "}") + 1, "{", ":", ";")
        after = self._find(end + 1, "}") + 1 if self.source[end] == "{" else end + 1
        return self.source[start:end].rstrip() + ";" + self._comment_after(after)

    def _class(self, cursor: Cursor, start: int) -> str:
        brace = self._find(start, "{", ";")
        head = self.source[start:brace + 1]
        if head.endswith(";"):
            return head
        indent = " " * (len(head) - len(head.lstrip()))
        is_class = re.search(r"(?m)^ *class ", head)
        access = AccessSpecifier.PRIVATE if is_class else AccessSpecifier.PUBLIC
        lines = []
        for member in self._members(cursor, brace):
            if member.access_specifier != access:
                access = member.access_specifier
                lines.append(f"{indent} {access.name.lower()}:")
            elif lines and self._follows_blank_line(member):
                lines.append("")
            lines.append(self.of(member))
        if not lines:
            return head + "};"
        return "\n".join([head + self._comment_after(brace + 1), *lines, indent + "};"])

    def _members(self, cursor: Cursor, brace: int) -> Iterator[Cursor]:
        """Those that a user or a derived class can name, one for each line that starts any."""
        seen = {self.source.count("\n", 0, brace) + 1}
        for member in cursor.get_children():
            if not declares_name(member) or member.location.line < min(seen):
                continue
            if member.kind == CursorKind.FRIEND_DECL:
                if not friend_functions(member):
                    continue
            elif member.access_specifier == AccessSpecifier.PRIVATE:
                continue
            if self._first_line(member) not in seen:
                seen.add(self._first_line(member))
                yield member

    def _find(self, start: int, *wanted: str) -> int:
        """The first of those tokens that is in no bracket opened since `start`."""
        depth = 0
        for token in TOKEN.finditer(self.source, start):
            if depth == 0 and token[0] in wanted:
                return token.start()
            depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        raise ParseError(f"no {' or '.join(wanted)} ends {self.source[start:start + 80]!r}")

    def _first_line(self, cursor: Cursor) -> int:
        # A function that is a template only through `auto` parameters may have no start.
        line: int = cursor.extent.start.line or cursor.location.line
        while re.match(r" *(template <.*>|\[\[.*\]\])$", self.lines[line - 2]):
            line -= 1
        return line

    def _offset(self, line: int) -> int:
        return sum(map(len, self.lines[:line - 1]))

    def _comment_above(self, line: int) -> str:
        top = line - 1
        while re.match(r" *//(?!/<)", self.lines[top - 1]):
            top -= 1
        return "".join(filter(COMMENT_ABOVE.match, self.lines[top:line - 1]))

    def _comment_after(self, end: int) -> str:
        found = COMMENT_AFTER.match(self.source, end)
        return found[0] if found else ""

    def _follows_blank_line(self, cursor: Cursor) -> bool:
        line = self._first_line(cursor)
        return not self.lines[line - 2 - self._comment_above(line).count("\n")].strip()


def declares_name(cursor: Cursor) -> bool:
    is_declaration = cursor.kind.is_declaration() or cursor.kind == CursorKind.CONCEPT_DECL
    definition = cursor.get_definition() if cursor.kind in CLASSES else None
    is_defined_elsewhere = definition is not None and definition.location != cursor.location
    return is_declaration and cursor.kind not in NAMELESS and not is_defined_elsewhere


def public_cursors(cursor: Cursor, namespace: str = "") -> Iterator[tuple[str, Cursor]]:
    if cursor.kind == CursorKind.NAMESPACE:
        if cursor.spelling not in INTERNAL_NAMESPACES:
            inner = f"{namespace}::{cursor.spelling}".removeprefix("::")
            for child in cursor.get_children():
                yield from public_cursors(child, inner)
    elif declares_name(cursor) and cursor.semantic_parent.kind not in CLASSES:
        yield namespace, cursor


def friend_functions(friend: Cursor) -> list[Cursor]:
    return [child for child in friend.get_children() if child.kind in FUNCTIONS]


def names_of(cursor: Cursor) -> frozenset[str]:
    members = cursor.get_children() if cursor.kind in CLASSES else []
    friends = [member for member in members if member.kind == CursorKind.FRIEND_DECL]
    own = re.sub(r"<deduction guide for (\w+)>", r"\1", cursor.spelling)
    return frozenset([own, *(each.spelling for one in friends for each in friend_functions(one))])


def parse(include: Path, headers: dict[str, Header], flags: list[str]) -> TranslationUnit:
    everything = "".join(f"#include <{header.path}>\n" for header in headers.values())
    # The parser gets the very text that is cut, even if a file is saved meanwhile.
    texts = [("all.cpp", everything), *((file, header.source) for file, header in headers.items())]
    unit = Index.create().parse(
        "all.cpp", [*flags, f"-I{include}"], texts, TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    )
    if errors := [str(found) for found in unit.diagnostics if found.severity >= Diagnostic.Error]:
        raise ParseError("\n".join(errors))
    return unit


def read_headers(include: Path, flags: list[str]) -> list[Header]:
    """Every header under that folder, in the order of their paths."""
    headers = {
        str(file): Header(file.relative_to(include).as_posix(), file.read_text("utf-8"))
        for file in sorted(include.rglob("*.hpp"))
    }
    for outermost in parse(include, headers, flags).cursor.get_children():
        if header := headers.get(str(outermost.location.file)):
            spelling = Spelling(header.source)
            for namespace, cursor in public_cursors(outermost):
                declaration = Declaration(namespace, names_of(cursor), spelling.of(cursor))
                header.declarations.append(declaration)
    return list(headers.values())
