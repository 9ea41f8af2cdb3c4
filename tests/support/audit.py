import re
from html import unescape

from django.utils.html import strip_tags


def log_rows(client, **filters):
    """The text of each row's "What happened", as a list of lines."""
    page = client.get("/audit-log/", filters).text
    cells = re.findall(r'<td class="what">(.*?)</td>', page, re.DOTALL)
    return [re.findall(r"\S.*", unescape(strip_tags(cell))) for cell in cells]
