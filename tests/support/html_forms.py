"""What a browser would send for a page's form, with no browser."""

from collections import defaultdict
from html.parser import HTMLParser


class _Controls(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.name, self.in_text = defaultdict(list), None, False

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        if tag == "input" and "name" in found:
            if found.get("type") not in ("checkbox", "radio"):
                self.values[found["name"]].append(found.get("value", ""))
            elif "checked" in found:
                self.values[found["name"]].append(found.get("value", "on"))
        elif tag in ("select", "textarea"):
            self.name, self.in_text = found["name"], tag == "textarea"
            self.values[self.name].append("" if self.in_text else None)
        elif tag == "option" and ("selected" in found or self.values[self.name][-1] is None):
            self.values[self.name][-1] = found["value"]

    def handle_data(self, text):
        if self.in_text:
            self.values[self.name][-1], self.in_text = text.removeprefix("\n"), False


def entries(response):
    """Lists of values by name, from every form on the page."""
    controls = _Controls()
    controls.feed(response.text)
    return {
        name: [value.replace("\n", "\r\n") for value in values]
        for name, values in controls.values.items()
    }
