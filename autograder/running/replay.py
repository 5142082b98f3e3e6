"""Recording the calls that a solution makes to a graded function, and answering a student's calls from them.

A recording is {"parameters", "defaults", "calls"}. A call holds its "arguments" and "result"; "after", for the
arguments that it changed; and for a method, the attributes that it "reads" and "writes".
"""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.running.compare import fault, flat
from autograder.running.state import overwrite
from autograder.running.values import decode, digest, encode, is_plain, is_restorable

_TOLERANCE = 1e-4
_MOST_CALLS = 600


class Recorder:
    def __init__(self, function: Callable[..., Any], is_method: bool) -> None:
        self._function, self._is_method = function, is_method
        self._signature = inspect.signature(function)
        self.calls: list[dict[str, Any]] = []

    def recording(self) -> dict[str, Any]:
        parameters = list(self._signature.parameters.values())[self._is_method :]
        defaults = {p.name: encode(p.default) for p in parameters if p.default is not p.empty}
        return {"parameters": [p.name for p in parameters], "defaults": defaults, "calls": self.calls}

    def __call__(self, *positional: Any, **named: Any) -> Any:
        if len(self.calls) >= _MOST_CALLS:
            return self._function(*positional, **named)
        bound = self._signature.bind(*positional, **named)
        bound.apply_defaults()
        arguments = list(bound.arguments.values())[self._is_method :]
        call: dict[str, Any] = {"arguments": encode(arguments)}
        before = list(map(digest, arguments))
        self.calls.append(call)
        with _watching(positional[0], call) if self._is_method else contextlib.nullcontext():
            result = self._function(*positional, **named)
        if after := {str(n): encode(value) for n, value in enumerate(arguments) if digest(value) != before[n]}:
            call["after"] = after
        call["result"] = {"self": True} if self._is_method and result is positional[0] else encode(result)
        return result


@contextlib.contextmanager
def _watching(instance: Any, call: dict[str, Any]) -> Iterator[None]:
    """Notes in `call` the attributes that a method reads and writes, of its instance or, if it gets that, its class."""
    attributes = getattr(instance, "__dict__", {})
    before = {name: (value, encode(value), digest(value)) for name, value in attributes.items()}
    if isinstance(instance, type):  # `type` takes no spy, so all of a class's data counts as read
        read = {name: data for name, (_, data, _) in before.items() if is_plain(data) and not name.startswith("__")}
        yield
    else:
        with _spying(instance, before) as read:
            yield
    call["reads"] = read
    changed = [name for name, value in attributes.items() if name not in before or digest(value) != before[name][2]]
    call["writes"] = {name: encode(attributes[name]) for name in changed}


@contextlib.contextmanager
def _spying(instance: Any, before: dict[str, tuple[Any, Any, str]]) -> Iterator[dict[str, Any]]:
    """Only the attributes that the method reads are matched: a right caller may keep the others differently."""
    kind: Any = type(instance)
    attributes = getattr(instance, "__dict__", {})
    read: dict[str, Any] = {}
    own, inherited = vars(kind).get("__getattribute__"), kind.__getattribute__

    def spy(self: Any, name: str) -> Any:
        if self is instance and name in before and attributes.get(name) is before[name][0]:
            read[name] = before[name][1]
        return inherited(self, name)

    kind.__getattribute__ = spy
    try:
        yield read
    finally:
        if own:
            kind.__getattribute__ = own
        else:
            del kind.__getattribute__


def _merged(theirs: Any, ours: Any) -> Any:
    if type(theirs) is type(ours) is dict:
        return theirs | ours
    if type(theirs) is type(ours) is tuple and len(theirs) == len(ours):
        return tuple(map(_merged, theirs, ours))
    return ours


class Miss(Exception):
    """No recorded call has these arguments."""


class Replay:
    def __init__(self, recording: dict[str, Any], parameters: list[str], is_method: bool) -> None:
        """`parameters` are the student's names, by which a caller may pass arguments."""
        self._recording, self._is_method = recording, is_method
        self._theirs = parameters[is_method:]

    def __call__(self, *positional: Any, **named: Any) -> Any:
        return self.over(lambda *positional, **named: None, *positional, **named)

    def over(self, own: Callable[..., Any], /, *positional: Any, **named: Any) -> Any:
        """The recorded effects and result, laid over those of `own`."""
        instance = positional[0] if self._is_method else None
        arguments = self._in_order(positional[self._is_method :], named)
        call = self._matching(decode(encode(arguments)), instance)
        theirs = None
        with contextlib.suppress(Exception):
            theirs = own(*positional, **named)
        for index, contents in call.get("after", {}).items():
            overwrite(arguments[int(index)], decode(contents, live=True))
        for name, value in call.get("writes", {}).items():
            setattr(instance, name, decode(value, live=True))
        return instance if call["result"] == {"self": True} else _merged(theirs, decode(call["result"], live=True))

    def _in_order(self, positional: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        ours, defaults = self._recording["parameters"], self._recording["defaults"]
        renamed = dict(zip(self._theirs, ours, strict=False))
        given = {name: decode(value) for name, value in defaults.items()} | dict(zip(ours, positional, strict=False))
        given |= {renamed.get(name, name): value for name, value in named.items()}
        if len(positional) > len(ours) or given.keys() != set(ours):
            raise Miss
        return [given[name] for name in ours]

    def _matching(self, arguments: list[Any], instance: Any) -> dict[str, Any]:
        """The nearest call within tolerance, since those of a converging loop are all near each other."""
        candidates = []
        for names, calls in self._by_attributes.items():
            given = [arguments, decode(encode([getattr(instance, name, None) for name in names]))]
            numbers = np.nan_to_num(flat(given))
            for call, recorded, theirs in calls:
                distance = np.abs(theirs - numbers).sum() if theirs.shape == numbers.shape else np.inf
                candidates.append((distance, call, given, recorded))
        for _, call, given, recorded in sorted(candidates, key=lambda candidate: candidate[0]):
            if fault(given, recorded, _TOLERANCE) is None:
                return call
        raise Miss

    @functools.cached_property
    def _by_attributes(self) -> dict[tuple[str, ...], list[tuple[dict[str, Any], Any, Any]]]:
        groups: dict[tuple[str, ...], list[Any]] = {}
        for call in self._recording["calls"]:
            reads = call.get("reads", {})
            can_be_told_apart = is_plain([call["arguments"], reads])  # one function looks just like another
            effects = [call.get("result"), call.get("writes"), call.get("after")]
            if "result" in call and can_be_told_apart and is_restorable(effects):
                recorded = decode([call["arguments"], list(reads.values())])
                groups.setdefault(tuple(reads), []).append((call, recorded, np.nan_to_num(flat(recorded))))
        return groups
