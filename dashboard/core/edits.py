"""Concurrent edits. What two people change from the same starting point is merged, not lost."""

import json
from collections.abc import Collection
from typing import Any, ClassVar, NamedTuple

from django import forms
from django.utils.datastructures import MultiValueDict
from django.utils.text import Truncator
from django.utils.timezone import get_current_timezone_name

from collector.model import Json
from dashboard.core.untrusted import json_object

Posted = str | bool | list[str]  # A field's value, as a browser sends it.

_ABSENT: Any = object()


class Merge(NamedTuple):
    merged: Json  # Where the two sides conflict, this has my value.
    conflicts: list[str]  # The top-level keys under which they do.


def merge(base: Json, mine: Json, theirs: Json, *, collections: Collection[str] = ()) -> Merge:
    """Apply both sides' changes to `base`, at every depth.

    A list is a single value, except under the keys named in `collections`. There, lists are merged
    item by item, and a missing key counts as empty.
    """
    merged, conflicts = {}, []
    for key in theirs | mine | base:
        sides = (side.get(key, _ABSENT) for side in (base, mine, theirs))
        value, is_conflict = _merge_values(*sides, is_collection=key in collections)
        if value is not _ABSENT:
            merged[key] = value
        if is_conflict:
            conflicts.append(key)
    return Merge(merged, conflicts)


def _merge_values(base: Any, mine: Any, theirs: Any, *, is_collection: bool) -> tuple[Any, bool]:
    if mine == base:
        return theirs, False
    if theirs in (base, mine):
        return mine, False
    sides = [base, mine, theirs]
    kinds = {type(side) for side in sides if not (is_collection and side is _ABSENT)}
    value: Json | list[Any]
    if kinds == {dict}:
        was, ours, other = ({} if side is _ABSENT else side for side in sides)
        inner = {*ours, *other} if is_collection else ()
        value, conflicts = merge(was, ours, other, collections=inner)
        is_conflict = bool(conflicts)
    elif kinds == {list} and is_collection:
        value, is_conflict = _merge_items(*([] if side is _ABSENT else side for side in sides))
    else:
        return mine, True
    return (_ABSENT if not value and _ABSENT in (mine, theirs) else value), is_conflict


def _merge_items(base: list[Any], mine: list[Any], theirs: list[Any]) -> tuple[list[Any], bool]:
    """Two lists conflict only if each replaced the same item with something different."""
    was, ours, other = (
        {json.dumps(item, sort_keys=True): item for item in side} for side in (base, mine, theirs)
    )
    both_removed = was.keys() - {*ours, *other}
    if both_removed and ours.keys() - {*was, *other} and other.keys() - {*was, *ours}:
        return mine, True
    removed = was.keys() - (ours.keys() & other.keys())
    return [item for key, item in (other | ours).items() if key not in removed], False


def as_posted(field: forms.BoundField, value: object) -> Posted:
    """One spelling for a field's value, whether it was stored or came from a browser."""
    widget = field.field.widget
    if isinstance(widget, forms.CheckboxInput):
        return bool(value)
    shown: Any = widget.format_value(field.field.prepare_value(value))
    if getattr(widget, "allow_multiple_selected", False):
        return sorted(shown)
    return "".join(shown or "").replace("\r\n", "\n").strip()


def initial_values(form: forms.BaseForm) -> dict[str, Posted]:
    """What a browser would send from the form untouched, apart from passwords and files."""
    return {
        field.name: as_posted(field, field.initial)
        for field in form.visible_fields()
        if not isinstance(field.field.widget, forms.PasswordInput | forms.FileInput)
    }


def conflict_message(field: forms.BoundField, *, theirs: Posted, mine: Posted) -> str:
    return (
        f"Someone else changed this to {_in_words(field, theirs)} while you were editing. "
        f"You entered {_in_words(field, mine)}. Nothing is saved yet. Save again to use yours."
    )


def _in_words(field: forms.BoundField, value: Posted) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if value and isinstance(field.field, forms.DateTimeField):
        return f"{str(value).replace('T', ' ')} {get_current_timezone_name()}"
    labels = {str(key): str(label) for key, label in getattr(field.field, "choices", ())}
    items = value if isinstance(value, list) else value.splitlines()
    words = ", ".join(f"“{labels.get(item, item)}”" for item in items if item)
    return Truncator(words).chars(2000) or "nothing"


class _OpenedField(forms.CharField):
    widget = forms.HiddenInput

    def has_changed(self, initial: Any, data: Any) -> bool:
        return False


class EditForm(forms.Form):
    """A form for something that others may change while it is open. It suits a ModelForm too.

    Build it from what is stored now, on POST as well. A field that this user left alone takes the
    stored value. One that both changed gets an error with both values, and is saved next time.
    """

    line_lists: ClassVar[tuple[str, ...]] = ()  # Text fields that are merged line by line.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["opened"] = _OpenedField(
            required=False, initial=lambda: json.dumps(initial_values(self))
        )

    def full_clean(self) -> None:
        conflicts = self._merge_with_stored() if self.is_bound else {}
        super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop("opened", None)
        for name, message in conflicts.items():
            self.add_error(name, message)

    def _merge_with_stored(self) -> dict[str, str]:
        stored = initial_values(self)
        typed = {name: as_posted(self[name], self[name].data) for name in stored}
        opened = stored | json_object(self["opened"].data or "")
        sides = (self._split(values) for values in (opened, typed, stored))
        merged, conflicts = merge(*sides, collections=self.line_lists)
        merged |= {name: "\n".join(merged[name]) for name in self.line_lists}
        changed = {name: merged[name] for name in stored if merged[name] != typed[name]}
        self.data = with_values(self, changed | {"opened": json.dumps(stored)})
        return {
            name: conflict_message(self[name], theirs=stored[name], mine=typed[name])
            for name in conflicts
            if name in stored
        }

    def _split(self, values: Json) -> Json:
        return values | {name: str(values[name]).splitlines() for name in self.line_lists}


def with_values(form: forms.BaseForm, values: dict[str, Posted]) -> "MultiValueDict[str, Any]":
    """A copy of a bound form's data, with other values for some of its fields."""
    given = dict(form.data.lists() if isinstance(form.data, MultiValueDict) else form.data)
    given |= {form.add_prefix(name): value for name, value in values.items()}
    return MultiValueDict({key: v if isinstance(v, list) else [v] for key, v in given.items()})
