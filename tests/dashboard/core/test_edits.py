import pytest
from django import forms

from dashboard.core.edits import EditForm, merge
from dashboard.devices.models import Person


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged", "conflicts"),
    [
        ({"a": 1, "b": 1}, {"a": 2, "b": 1}, {"a": 1}, {"a": 2}, []),
        ({"a": 1}, {"a": 2}, {"a": 2}, {"a": 2}, []),
        ({"a": 1}, {"a": 2}, {"a": 3}, {"a": 2}, ["a"]),
        ({"a": 1}, {}, {"a": 3}, {}, ["a"]),
        ({"a": {"x": 1}}, {"a": {"x": 2}}, {"a": {"x": 1, "y": 1}}, {"a": {"x": 2, "y": 1}}, []),
        ({"a": [1]}, {"a": [1, 2]}, {"a": [1, 3]}, {"a": [1, 2]}, ["a"]),
        ({"set": [1]}, {"set": [1, 2]}, {"set": [3]}, {"set": [3, 2]}, []),
        ({"set": [1]}, {"set": [2]}, {"set": [3]}, {"set": [2]}, ["set"]),
        ({}, {"set": {"x": [1]}}, {"set": {"y": [2]}}, {"set": {"x": [1], "y": [2]}}, []),
        ({"set": {"x": [1]}}, {}, {"set": {"x": [1, 2]}}, {"set": {"x": [2]}}, []),
        ({"set": {"x": [1, 2]}}, {}, {"set": {"x": [1]}}, {}, []),
    ],
)
def test_changes_are_merged_at_every_depth(base, mine, theirs, merged, conflicts):
    assert merge(base, mine, theirs, collections=["set"]) == (merged, conflicts)


class Lunch(EditForm):
    line_lists = ("guests",)

    dish = forms.ChoiceField(choices=[("a", "Soup"), ("b", "Salad"), ("c", "Stew")])
    sides = forms.MultipleChoiceField(choices=[("x", "Rice"), ("y", "Bread")], required=False)
    is_hot = forms.BooleanField(required=False)
    guests = forms.CharField(widget=forms.Textarea)
    code = forms.CharField(widget=forms.PasswordInput, required=False)


STORED = {"dish": "a", "sides": ["x"], "is_hot": True, "guests": "one\ntwo", "code": "hidden"}


def posted(form, **typed):
    return {field.name: field.value() for field in form} | typed


def test_a_stale_form_keeps_what_others_changed():
    data = posted(Lunch(initial=STORED), dish="b", guests="one\r\ntwo\r\nmine", code="")
    now = STORED | {"sides": ["x", "y"], "is_hot": False, "guests": "two\ntheirs"}
    form = Lunch(data, initial=now)
    assert form.is_valid()
    assert form.cleaned_data == now | {"dish": "b", "guests": "two\ntheirs\nmine", "code": ""}


def test_a_conflict_shows_both_values_and_is_saved_the_second_time():
    now = STORED | {"dish": "c", "is_hot": False}
    form = Lunch(posted(Lunch(initial=STORED), dish="b"), initial=now)
    [message] = form.errors["dish"]
    assert "changed this to “Stew” while you were editing. You entered “Salad”." in message

    again = Lunch(posted(form), initial=now)
    assert again.is_valid()
    assert (again.cleaned_data["dish"], again.cleaned_data["is_hot"]) == ("b", False)


def test_a_password_stays_out_of_the_page():
    assert "hidden&quot;" not in str(Lunch(initial=STORED)["opened"])
    assert "two&quot;" in str(Lunch(initial=STORED)["opened"])


@pytest.mark.parametrize("opened", ["", "[1]", "{", '{"guests": 1, "other": 2}'])
def test_a_damaged_starting_point_loses_no_typing(opened):
    form = Lunch(STORED | {"dish": "b", "opened": opened}, initial=STORED)
    assert form.is_valid()
    assert form.cleaned_data["dish"] == "b"


def test_it_suits_a_model_form(trail):
    class PersonForm(EditForm, forms.ModelForm):
        class Meta:
            model = Person
            fields = ["email", "team"]

    person = Person.objects.create(email="a@test.example", team="Web")
    data = posted(PersonForm(instance=person), email="b@test.example")
    Person.objects.update(team="Payments")
    form = PersonForm(data, instance=Person.objects.get())
    assert form.is_valid()
    assert form.changed_data == ["email"]
    assert (form.instance.email, form.instance.team) == ("b@test.example", "Payments")
