from dashboard.exports.formats import FORMATS
from dashboard.trail.search import AnyCaseChoiceField, FilterForm


class ExportForm(FilterForm):
    format = AnyCaseChoiceField(choices=[(name, name) for name in FORMATS])
