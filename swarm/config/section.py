"""A map of settings, checked against its schema with every fault put on its line."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from swarm.base.text import listing, nearest, quoted
from swarm.config.document import Map, line_of, setting_name
from swarm.config.faults import Findings

_EXPECTED = {
    "bool": ("true or false", "write true or false"),
    "int": ("a whole number", "write digits only, such as 3"),
    "float": ("a number", "write one such as 2.5"),
    "dict": ("a map", "write `key: value` lines, indented under it"),
    "model": ("a map", "write `key: value` lines, indented under it"),
}


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, written: Any) -> Any:
        """Keys may be in any case, and one without a value is as good as absent."""
        if not isinstance(written, dict):
            return written
        tidy: dict[str, Any] = {}
        known = cls.model_fields
        for key, value in written.items():
            name = key if key in known else setting_name(key)
            if name not in known or (name != key and (name in written or name in tidy)):
                tidy[key] = value
            elif value is not None:
                tidy[name] = value
        return tidy


S = TypeVar("S", bound=Section)


class Place(NamedTuple):
    """Where a section is written."""

    written: Any
    line: int

    def line_of(self, *path: str | int) -> int:
        return line_of(self.written, path, self.line)


def check_section(
    schema: type[S], place: Place, root: Path, findings: Findings, label: str = ""
) -> tuple[S, set[str]]:
    """The settings that are right, and the names of the others, so that checking can go on."""
    written = {} if place.written is None else place.written
    try:
        return schema.model_validate(written, context={"root": root}), set()
    except ValidationError as failure:
        errors = failure.errors(include_url=False)
    for error in errors:
        if findings.is_full:
            findings.fault(place.line, "", "")
            continue
        message, hint = _describe(schema, error)
        steps = [step for step in error["loc"] if isinstance(step, str) and step != "[key]"]
        if error["type"] in ("extra_forbidden", "missing"):
            steps.pop()
        subject = ".".join([label, *steps] if label else steps)
        findings.fault(
            place.line_of(*error["loc"]), f"{subject}: {message}" if subject else message, hint
        )
    if not isinstance(written, Map):
        return schema.model_construct(), set(schema.model_fields)
    wrong = {str(error["loc"][0]) for error in errors if error["loc"]}
    rest = {k: v for k, v in written.items() if k not in wrong and setting_name(k) not in wrong}
    # A misspelt key stands for the one that was meant, which is then not reported as missing.
    wrong |= {nearest(key, schema.model_fields) or key for key in list(wrong)[:20]}
    try:
        return schema.model_validate(rest, context={"root": root}), wrong
    except ValidationError:
        return schema.model_construct(), set(schema.model_fields)


def _describe(schema: type[Section], error: Mapping[str, Any]) -> tuple[str, str]:
    kind, context = error["type"], error.get("ctx", {})
    got = quoted(error["input"]) if isinstance(error["input"], str) else "this"
    if kind == "value_error":
        message, *hint = context["error"].args
        return message, "".join(hint)
    if kind == "extra_forbidden":
        key, known = str(error["loc"][-1]), _section_at(schema, error["loc"][:-1]).model_fields
        if setting_name(key) in known:
            return f"{setting_name(key)} is written twice", "remove one"
        guess = nearest(key, known)
        hint_text = f"did you mean {guess}?" if guess else f"known keys: {listing(known, 40)}"
        return f"unknown key {quoted(key)}", hint_text
    if kind == "missing":
        key = error["loc"][-1]
        about = _section_at(schema, error["loc"][:-1]).model_fields[key].description or ""
        return f"{key} is missing", f"add it. {about}"
    if kind == "literal_error":
        return f"{got} is not a choice here", f"write {context['expected']}".replace("'", "")
    if expected := _EXPECTED.get(kind.partition("_")[0]):
        return f"{got} is not {expected[0]}", expected[1]
    return f"{got} does not fit", error["msg"].replace("Input", "it").replace("Tuple", "the list")


def _section_at(schema: type[Section], path: tuple[str | int, ...]) -> type[Section]:
    steps = iter(path)
    for step in steps:
        annotation: Any = schema.model_fields[str(step)].annotation
        if getattr(annotation, "__origin__", None) is dict:
            next(steps, None)
        schema = next(_sections_in(annotation))
    return schema


def _sections_in(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for part in get_args(annotation):
        yield from _sections_in(part)
