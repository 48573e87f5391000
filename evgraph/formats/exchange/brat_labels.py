"""Spelling labels as brat allows, and declaring them in its `annotation.conf`."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)

NO_TYPE, FLAG = "Untyped", "true"
ARGUMENT, REGION = "Argument", "Annotated_region"
"""The types of the spans that fill a role, and of those that stand for `regions`."""

_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_-]")
_NOT_IN_VALUES = re.compile(r"[\s,|:<>]")


@dataclass
class Labels:
    """Those that one output has used."""

    spans: set[str] = field(default_factory=set)
    roles_by_type: dict[str, set[str]] = field(default_factory=dict)
    attributes: dict[str, set[str]] = field(default_factory=dict)
    originals: dict[str, str] = field(default_factory=dict)
    """The label that each spelling stands for."""

    def name(self, label: str) -> str:
        """brat respells all but these characters in its settings, and then knows no such type."""
        letters = unicodedata.normalize("NFD", label)
        bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
        return self._claimed(_NOT_IN_NAMES.sub(_in_ascii, bare), label)

    def role(self, label: str) -> str:
        """In brat, digits at the end number the fillers of one role."""
        spelt = self.name(label)
        return self._claimed(f"{spelt}_", label) if spelt[-1].isdigit() else spelt

    def value(self, label: str) -> str:
        return self._claimed(_NOT_IN_VALUES.sub("_", label), label)

    def _claimed(self, spelt: str, label: str) -> str:
        while not spelt or self.originals.get(spelt, label) != label:
            spelt += "_"
        if spelt != label and spelt not in self.originals:
            logger.warning("brat cannot hold the label %r, so it is written as %s", label, spelt)
        self.originals[spelt] = label
        return spelt

    def configuration(self) -> Iterator[str]:
        yield from ("[entities]", *sorted(self.spans))
        yield from ("[relations]", "Coreference\tArg1:<EVENT>, Arg2:<EVENT>")
        yield from ("<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>", "[events]")
        for kind, roles in sorted((self.roles_by_type or {NO_TYPE: set()}).items()):
            yield f"{kind}\t{', '.join(f'{role}*:<ENTITY>' for role in sorted(roles))}".strip()
        yield "[attributes]"
        for key, values in sorted(self.attributes.items()):
            choice = "" if values == {FLAG} else f", Value:{'|'.join(sorted(values))}"
            yield f"{key}\tArg:<EVENT>{choice}"

    def captions(self) -> list[str]:
        """A `visual.conf` that shows each respelt type as it was. Empty if there is none."""
        shown = {
            kind: " ".join(self.originals[kind].replace("|", " ").split())
            for kind in sorted(self.roles_by_type)
            if self.originals[kind] != kind
        }
        lines = [f"{kind} | {caption or kind}" for kind, caption in shown.items()]
        return lines and ["[labels]", *lines, "[drawing]"]


def _in_ascii(found: re.Match[str]) -> str:
    return f"u{ord(found[0]):04x}" if found[0].isalnum() else "_"
