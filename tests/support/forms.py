def fields_of(response):
    """What a browser would post from a page's form, untouched."""
    values = {field.name: field.value() for field in response.context["form"]}
    return {name: value for name, value in values.items() if value not in (None, False, [])}
