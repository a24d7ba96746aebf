"""Write docs/reference/ from the docstrings, with griffe2md. With --check, fail if it is stale.

Every public name is an import from a private module. So each is first put in the terms that a
caller knows, and griffe2md then renders it.

    python tools/reference.py [--check]
"""

import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import griffe
import griffe2md
import jinja2

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "docs" / "reference"
NOTICE = "<!-- Written by `make reference`. Edit the docstrings, not this file. -->\n\n"
CONFIG = {
    "summary": False,
    "show_signature_annotations": True,
    "line_length": 96,
}
# These replace griffe2md's own lists, whose links lead to private paths.
TEMPLATES = {
    "docstring/parameters.md.jinja": """**Parameters:**
{% for item in section.value %}
- `{{ item.name | replace(",", "`, `") }}`: {{ item.description | indent(2) }}
{%- endfor %}""",
    "docstring/attributes.md.jinja": """**Attributes:**
{% for item in section.value %}
- `{{ item.name | replace(",", "`, `") }}`
{%- if item.annotation %} (`{{ item.annotation }}`){% endif %}
{%- if item.description %}: {{ item.description | indent(2) }}{% endif %}
{%- endfor %}""",
}
BUILT = {
    "Combatant", "Enemy", "Floor", "Library", "Model", "Objective", "Piece", "Rules", "Table",
    "TableRules", "Unit", "Wall", "Weapon", "Window", "Zone",
}  # fmt: skip
"""The classes that a user calls. The rest are only returned, so their constructors are left out."""
OPAQUE = re.compile(r"fields\s+(may\s+change|are\s+private)")
"""A class whose docstring says this is only handed on to other functions."""

SHOWN_BASES = {"NamedTuple", "Sequence[Move]", "Sight", "UserWarning", "ValueError"}

Member = griffe.Object | griffe.Alias


class Reference:
    """The pages of the reference, one for each public module."""

    def __init__(self) -> None:
        self.package = griffe.load(
            "arenalos", search_paths=[ROOT / "kernel"], allow_inspection=False
        )
        inner = (self.package[name] for name in sorted(self.package.members))
        self.modules = [self.package, *(m for m in inner if _is_public_module(m))]
        self.homes: dict[str, str] = {}  # where each name is defined: its first public path
        for member in (member for module in self.modules for member in _exports(module)):
            self.homes.setdefault(member.canonical_path, member.path)
        self.types: dict[str, Member] = {}  # the documented type aliases that signatures name
        self.templates = griffe2md.prepare_env()
        self.templates.loader = jinja2.ChoiceLoader(
            [jinja2.DictLoader(TEMPLATES), self.templates.loader]
        )

    def pages(self) -> dict[str, str]:
        """Each file's name and text."""
        pages = {f"{module.name}.md": self._module_page(module) for module in self.modules}
        pages["README.md"] = self._index()
        return {
            name: NOTICE + re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"
            for name, text in pages.items()
        }

    def _index(self) -> str:
        text = "# API reference\n\nEvery public name. Any other is private, and may change.\n\n"
        for module in self.modules:
            text += f"## [`{module.path}`]({module.name}.md)\n\n| Name | What it is |\n|---|---|\n"
            for member in _exports(module):
                summary = " ".join(member.docstring.value.split("\n\n")[0].split())
                sentence = re.split(r"(?<=\.) ", summary)[0].replace("|", r"\|")
                text += f"| [`{member.name}`]({_link(self.homes[member.canonical_path])}) "
                text += f"| {sentence} |\n"
            text += "\n"
        text += "## Types in signatures\n\nThese names are shorthand, and are not for import.\n\n"
        rows: dict[str, str] = {}
        while waiting := self.types.keys() - rows.keys():  # one alias may name another
            alias = self.types[name := min(waiting)]
            meaning = " ".join(alias.docstring.value.split())
            rows[name] = f"- `{name}` is `{self._spell(alias.value)}`. {meaning}\n"
        return text + "".join(rows[name] for name in sorted(rows))

    def _module_page(self, module: Member) -> str:
        text = f"# `{module.path}`\n\n{_markdown(module.docstring.value)}\n\n"
        text += "[The index](README.md) lists every name, and explains the types in signatures.\n\n"
        for member in _exports(module):
            home = self.homes[member.canonical_path]
            if home != member.path:
                text += f"## `{member.path}`\n\nThe same as [`{home}`]({_link(home)}).\n\n"
                continue
            shown = self._public(member)
            shown.parent = griffe.Module(module.path)
            template = self.templates.get_template(f"{shown.kind.value}.md.jinja")
            text += template.render(griffe2md.prepare_context(shown, CONFIG)) + "\n\n"
        return text

    def _public(self, member: Member) -> griffe.Object:
        """A copy of a function, class or value that names nothing private."""
        name = member.name
        if member.is_class:
            shown = self._public_class(member)
        elif member.is_function and not _is_property(member):
            parameters = [
                griffe.Parameter(
                    p.name,
                    annotation=self._spell(p.annotation),
                    kind=p.kind,
                    default=self._default(p.default),
                )
                for p in member.parameters
            ]
            returns = None if name == "__init__" else self._spell(member.returns)
            shown = griffe.Function(
                name, parameters=griffe.Parameters(*parameters), returns=returns
            )
        else:
            shown = griffe.Attribute(name, annotation=self._type_of(member))
            if member.canonical_path in self.homes:
                constant = pkgutil.resolve_name(member.canonical_path)
                shown.value = repr(constant) if isinstance(constant, tuple) else None
        if member.docstring:
            text = _markdown(member.docstring.value)
            shown.docstring = griffe.Docstring(text, parent=shown, parser="google")
            shown.docstring.parser_options = {"warnings": False}
            if member.is_class and not OPAQUE.search(text):
                self._list_fields(member, shown.docstring.parsed)
        return shown

    def _public_class(self, kind: Member) -> griffe.Class:
        bases = [base for base in map(self._spell, kind.bases) if base in SHOWN_BASES]
        shown = griffe.Class(kind.name, bases=bases)
        for name, member in kind.all_members.items():
            is_documented = not name.startswith("_") and member.docstring is not None
            if is_documented or (name == "__init__" and kind.name in BUILT):
                shown.set_member(name, self._public(member))
        return shown

    def _list_fields(self, kind: Member, sections: list[griffe.DocstringSection]) -> None:
        """Give each field under "Attributes" its type, and add those that only the prose covers."""
        fields = {
            name: member
            for name, member in kind.all_members.items()
            if not name.startswith("_") and not member.docstring
        }
        listed = next((s for s in sections if s.kind.value == "attributes"), None)
        if listed is None and fields:
            sections.append(listed := griffe.DocstringSectionAttributes([]))
        for item in listed.value if listed else ():
            found = [fields.pop(name, None) for name in item.name.split(",")]
            types = {field and self._type_of(field) for field in found}
            item.annotation = types.pop() if len(types) == 1 else None
        for name, field in fields.items():
            annotation = self._type_of(field)
            listed.value.append(
                griffe.DocstringAttribute(name, description="", annotation=annotation)
            )

    def _type_of(self, member: Member) -> str | None:
        return self._spell(member.returns if member.is_function else member.annotation)

    def _default(self, default: griffe.Expr | str | None) -> str | None:
        """A default's value, in place of a constant's name or a dataclass's `added(...)`."""
        if isinstance(default, griffe.ExprCall) and default.function.canonical_name == "added":
            default = default.arguments[0]
        if isinstance(default, griffe.ExprName):
            return repr(pkgutil.resolve_name(default.canonical_path))
        return self._spell(default)

    def _spell(self, expression: griffe.Expr | str | None) -> str | None:
        """A type or a value, with each private name replaced by what it stands for."""
        if expression is None or isinstance(expression, str):
            return expression
        if isinstance(expression, griffe.ExprName | griffe.ExprAttribute):
            return self._spell_name(expression)
        is_generic = isinstance(expression, griffe.ExprSubscript)
        if is_generic and self._definition(expression.left) is not None:
            return self._spell(expression.left)  # its arguments only say which game
        return "".join(map(self._spell, expression.iterate(flat=False)))

    def _spell_name(self, name: griffe.ExprName | griffe.ExprAttribute) -> str:
        found = self._definition(name)
        if found is None:
            return str(name)
        if not found.is_attribute or found.canonical_path in self.homes:
            return found.name
        value = found.value
        if isinstance(value, griffe.ExprCall) and value.function.canonical_name == "TypeVar":
            bounds = [a.value for a in value.arguments if getattr(a, "name", None) == "bound"]
            choices = [a for a in value.arguments[1:] if not isinstance(a, griffe.ExprKeyword)]
            return " | ".join(map(self._spell, bounds + choices))
        if found.docstring and found.name[0].isupper() and not found.name.isupper():
            self.types[found.name] = found
            return found.name
        return value.strip("'") if isinstance(value, str) else self._spell(value)

    def _definition(self, name: griffe.Expr) -> Member | None:
        """What a name in the source means, if that is part of arenalos."""
        package, _, path = name.canonical_path.partition(".")
        found = self.package[path] if package == "arenalos" else None
        return found.final_target if found is not None and found.is_alias else found


def _is_public_module(module: Member) -> bool:
    return not module.is_alias and module.is_module and not module.name.startswith("_")


def _is_property(function: Member) -> bool:
    return any(each.callable_path.endswith(".lazy") for each in function.decorators)


def _exports(module: Member) -> Iterator[Member]:
    return (module[name] for name in sorted(map(str, module.exports), key=str.lower))


def _link(path: str) -> str:
    """Where the heading of a public path is, as GitHub names anchors."""
    return f"{path.split('.')[-2]}.md#{path.replace('.', '').lower()}"


def _markdown(docstring: str) -> str:
    """A docstring for Griffe, with its examples fenced, and links to the pages that it names."""
    fenced = re.sub(r"(?m)^>>> .*(\n.+)*", "```pycon\n\\g<0>\n```", docstring)
    # Griffe ends a name at the first space, so "rows, columns: ..." must have none.
    grouped = re.sub(r"(?m)(?<=^    )\w+(,\s+\w+)+:", lambda m: "".join(m[0].split()), fenced)
    return re.sub(r"\bdocs/([\w/-]+\.md)", r"[\1](../\1)", grouped)


def main(check: bool) -> None:
    pages = Reference().pages()
    found = {path.name: path.read_text("utf-8") for path in FOLDER.glob("*.md")}
    stale = sorted(name for name in pages | found if pages.get(name) != found.get(name))
    if check and stale:
        sys.exit(f"docs/reference is stale in {', '.join(stale)}: run `make reference`")
    FOLDER.mkdir(exist_ok=True)
    for name in stale:
        if name in pages:
            (FOLDER / name).write_text(pages[name], "utf-8", newline="\n")
        else:
            (FOLDER / name).unlink()


if __name__ == "__main__":
    main(check=sys.argv[1:] == ["--check"])
