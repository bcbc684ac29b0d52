"""Reads a settings file's YAML, within limits, and says in plain words why it cannot."""

from collections.abc import Hashable
from functools import cache
from itertools import chain
from typing import Any

import yaml

MAX_CHARACTERS = 200_000
MAX_WITH_ALIASES = 10 * MAX_CHARACTERS


class YamlError(Exception):
    pass


def read_yaml(text: str | bytes) -> object:
    if len(text) > MAX_CHARACTERS:
        raise YamlError(f"the file is over {MAX_CHARACTERS:,} characters long")
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise YamlError(f"{line}not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise YamlError(f"not valid YAML ({str(error).splitlines()[0]})") from None
    except (LookupError, AttributeError, TypeError):  # PyYAML takes a tag on trust, as in `!!bool maybe`
        raise YamlError("not valid YAML (a value does not fit its !! tag)") from None


class _Loader(yaml.SafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        """With aliases of aliases, a few lines can stand for gigabytes."""
        if _expanded_length(node) > MAX_WITH_ALIASES:
            raise YamlError(f"with its aliases written out, the file is over {MAX_WITH_ALIASES:,} characters long")
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """YAML keeps the last of two equal keys and says nothing."""
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if (name := key.value.lower()) in seen:
                raise YamlError(f"line {key.start_mark.line + 1}: {name[:60]} is given twice")
            seen.add(name)
        return super().construct_mapping(node, deep)


def _expanded_length(document: yaml.Node) -> int:
    @cache  # an alias is the very node that it names
    def length(node: yaml.Node) -> int:
        if isinstance(node, yaml.ScalarNode):
            return 1 + len(node.value)
        children = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        return 1 + sum(map(length, children))

    return length(document)
