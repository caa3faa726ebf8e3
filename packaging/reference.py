#!/usr/bin/env python3
"""Makes the reference of public functions from the comments at their definitions, in the order of the headers."""

import argparse
import re
import sys
import textwrap
from pathlib import Path

DEFINITION = re.compile(r"^/\*@C?\n(?P<comment>.*?)^@\*/\n(?P<signature>[^(]*?(?P<name>\w+)\(.*?\))\n\{", re.MULTILINE | re.DOTALL)
DECLARATION = re.compile(r"^GRAFT_EXTERN [^(;]*?(\w+)\(", re.MULTILINE)
INCLUDE = re.compile(r"^#include <(graft\w+\.h)>", re.MULTILINE)
OPENING_COMMENT = re.compile(r"/\* (.*?)\s*\*/", re.DOTALL)
PARAMETER = re.compile(r"^[+.-] (\S+) +- ", re.MULTILINE)
SUBHEADING = re.compile(r"^((?:[A-Z][\w/]+ ?){1,2}):\n", re.MULTILINE)
MENTION = re.compile(r"`(Graft\w+)\(\)`")
INLINE_BODY = re.compile(r"\)\n\{\n.*?^\}", re.MULTILINE | re.DOTALL)
MACRO_BODY = re.compile(r"^(#define \w+\([^)]*\)).*", re.MULTILINE)
CODE_OR_MARKUP = re.compile(r"(`[^`]*`|^    .*)|([*<])", re.MULTILINE)


def escape(prose: str) -> str:
    return CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", prose)


def describe(definition: re.Match[str], functions: set[str]) -> str:
    name = definition["name"]
    text = escape(re.sub(r"^  ", "", definition["comment"], flags=re.MULTILINE).removeprefix(f"{name} - "))
    text = SUBHEADING.sub(r"**\1**\n\n", PARAMETER.sub(r"- `\1`: ", text))
    text = MENTION.sub(lambda found: f"[{found[0]}](#{found[1].lower()})" if found[1] in functions else found[0], text)
    return f"### {name}\n\n{textwrap.indent(definition['signature'], '    ')}\n\n{text}"


def describe_sites(root: Path) -> str:
    """These functions are defined in their header, so its public part serves, without their bodies."""
    public = (root / "include/graftsite.h").read_text().partition("/* The rest is")[0]
    text = MACRO_BODY.sub(r"\1", INLINE_BODY.sub(");", public))
    return f"## graftsite.h\n\n{textwrap.indent(text.strip(), '    ')}\n"


def make_reference(root: Path) -> str:
    definitions = {found["name"]: found for path in (root / "src").rglob("*.c") for found in DEFINITION.finditer(path.read_text())}
    functions = set(definitions)
    parts = ["# Reference\n\nInclude `<graft.h>`. The headers have the types, and `graftsite.h` has what kernels use.\n"]
    for header in INCLUDE.findall((root / "include/graft.h").read_text()):
        text = (root / "include" / header).read_text()
        names = DECLARATION.findall(text)
        if missing := [name for name in names if name not in definitions]:
            raise ValueError(f"{header}: no comment at the definition of {', '.join(missing)}")
        if names:
            summary = OPENING_COMMENT.match(text)
            parts.append(f"## {header}\n\n{escape(summary[1]) if summary else ''}\n")
            parts.extend(describe(definitions[name], functions) for name in names)
    return "\n".join([*parts, describe_sites(root)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="Graft's source tree")
    parser.add_argument("page", type=Path, help="the Markdown file to write")
    options = parser.parse_args()
    try:
        options.page.write_text(make_reference(options.root))
    except (OSError, ValueError) as error:
        sys.exit(f"{Path(__file__).name}: {error}")
