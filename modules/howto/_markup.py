"""From the dialects of Markdown to blocks, and from a block to the words that are read aloud."""

import re
import textwrap
import tomllib
from html.parser import HTMLParser
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from modules.howto.cautions import LABEL, SIGN, is_warning

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n((?:.*\n)*?)\1\n")
_NO_LAYOUT = r"(?!steps?|tabs?|procedure|card|col)"
_TITLE = r"(?P<title>.*)\n"
_BODY = r"(?P<body>(?:.*\n)*?)"
_ADMONITIONS = [
    re.compile(rf"^(?P<indent>[ \t]*){pattern}", re.MULTILINE | re.IGNORECASE)
    for pattern in (
        # Docusaurus, VuePress, Pandoc and Quarto.
        rf"(?P<fence>:{{3,}})[ {{.]*(?:callout-)?{_NO_LAYOUT}(?P<kind>\w+){_TITLE}{_BODY}"
        r"[ \t]*(?P=fence)[ \t]*$",
        # MyST and Obsidian.
        rf"(?P<fence>`{{3,}}|~{{3,}}) ?(?:{{|ad-|(?={LABEL}\b))(?P<kind>[a-z]+){_TITLE}{_BODY}"
        r"[ \t]*(?P=fence)[ \t]*$",
        # MkDocs and reStructuredText.
        rf"(?:!!!|\?\?\?\+?|\.\.(?= \w+::)) *(?P<kind>\w+){_TITLE}"
        r"(?P<body>(?:(?P=indent)[ \t]+.*\n|\n)*)",
        # AsciiDoc.
        rf"\[(?P<kind>\w+)\](?P<title>[ \t]*\n)={{4,}}\n{_BODY}={{4,}}$",
        # MDX.
        rf"<(?P<kind>{LABEL}|note|tip|info|callout|admonition|aside)\b(?P<title>[^>]*)>[ \t]*\n"
        rf"{_BODY}[ \t]*</(?P=kind)>",
    )
]
_TEMPLATE_TAG = re.compile(r"\{(?:%|\{[<%]).*?[%>]\}\}?")
_MARKS = re.compile(r"\{:.*?\}|:{3,}\w*|\[\^\w+\]:?|\[+TOC\]+|^\[[ xX]\]|^(?:[!?]>|/{3} ?)")
_ALERT = re.compile(rf"\[!(\w+)\][+-]?|^\[({LABEL})\]", re.IGNORECASE)
_LEADING_SIGN = re.compile(rf"^(?:{SIGN}\s*)+({LABEL}\b)?", re.IGNORECASE)


def parse(text: str) -> tuple[dict[Any, Any], list[SyntaxTreeNode]]:
    """The front matter and the blocks. An admonition becomes a block quote, on the same lines."""
    fields, text = _front_matter(text + "\n")
    for pattern in _ADMONITIONS:
        text = pattern.sub(_quoted, text)
    return fields, SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children


def _front_matter(text: str) -> tuple[dict[Any, Any], str]:
    if not (head := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        fields = yaml.safe_load(head[2]) if head[1] == "---" else tomllib.loads(head[2])
    except (yaml.YAMLError, ValueError, RecursionError):
        # Such as a title with a colon in it.
        lines = (re.fullmatch(r"(?:([\w-]+): *)?(.*)", line) for line in head[2].splitlines())
        fields = {}
        for line in filter(None, lines):
            key = line[1] or "note"
            fields[key] = f"{fields.get(key, '')} {line[2]}".strip()
    if not isinstance(fields, dict):
        return {}, text
    return fields, "\n" * head[0].count("\n") + text[head.end() :]


def _quoted(found: re.Match[str]) -> str:
    title = re.sub(r"""\w+=|["\[\]{}]|^::""", " ", found["title"]).strip()
    body = textwrap.dedent(found["body"]).split("\n")[:-1]
    lines = [f"{found['kind'].capitalize()}: {closed(title)}", *body]
    lines += [""] * (found[0].count("\n") - len(lines))
    last = len(lines) - 1 - next(n for n, line in enumerate(reversed(lines)) if line.strip())
    return "".join(
        f"{found['indent']}> {line}\n" if n <= last else "\n" for n, line in enumerate(lines)
    )


def words(node: SyntaxTreeNode) -> str:
    """A link is its text, and the items of a list are sentences."""
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type in ("text", "code_inline", "fence", "code_block"):
        return node.content
    if node.type in ("html_inline", "html_block"):
        return _html_words(node.content) if node.type == "html_block" else _inline(node.content)
    parts = [words(child) for child in node.children]
    if node.type == "image":
        return f"{closed(text)} " if is_warning(text := "".join(parts)) else ""
    if node.type in ("inline", "em", "strong", "link"):
        return "".join(parts)
    text = _ALERT.sub(lambda alert: f"{(alert[1] or alert[2]).title()}:", joined(parts))
    text = _MARKS.sub("", _TEMPLATE_TAG.sub(_quotations, text)).strip()
    return " ".join(_LEADING_SIGN.sub(lambda sign: sign[1] or "Warning: ", text).split())


def _quotations(tag: re.Match[str]) -> str:
    """A tag of Jekyll, Hugo or GitBook may hold the text itself."""
    return " ".join(text for text in re.findall(r'"([^"]*)"', tag[0]) if " " in text)


def joined(parts: list[str]) -> str:
    parts = [part.strip() for part in parts if part.strip()]
    return " ".join([*map(closed, parts[:-1]), *parts[-1:]])


def closed(text: str) -> str:
    return f"{text}." if text[-1:].isalnum() else text


class _HtmlText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts = [""]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)
        for name, value in attrs:
            if name in ("alt", "title", "text", "content", "message"):
                self.handle_comment(value or "")

    def handle_endtag(self, tag: str) -> None:
        if tag not in ("a", "b", "i", "u", "em", "strong", "span", "code", "font", "mark"):
            self.parts.append("")

    def handle_data(self, data: str) -> None:
        self.parts[-1] += data

    def handle_comment(self, data: str) -> None:
        """What a reader of the page does not see is said only if it is a warning."""
        if is_warning(data.strip()):
            self.parts += [data, ""]


def _html_words(html: str) -> str:
    parser = _HtmlText()
    parser.feed(re.sub(r"<(style|script)\b.*?</\1>", "", html, flags=re.DOTALL | re.IGNORECASE))
    parser.close()
    return " ".join(joined(parser.parts).split())


def _inline(tag: str) -> str:
    text = _html_words(tag)
    return f" {closed(text)} " if text or tag.lower().startswith("<br") else ""
