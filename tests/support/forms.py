"""A page's forms, filled in and sent as a browser would."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    action: str
    fields: dict = field(default_factory=dict)
    text: str = ""  # all that can be read in it

    def send(self, client, typed=None, files=None, **options):
        data = {name: re.sub(r"\r?\n", "\r\n", text) for name, text in (self.fields | (typed or {})).items()}
        return client.post(self.action, data=data, files=files, headers={"accept": "text/html"}, **options)


def form_of(page, button):
    """The first of the page's POST forms that has this text, which is usually its button's."""
    reader = _Reader(str(page.url))
    reader.feed(page.text)
    return next(each for each in reader.forms if button in each.text)


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address, self.forms = address, []
        self.form = self.select = self.takes_text = None
        self.unsent = []  # for each open fieldset or template, whether a browser leaves its fields out

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = given.get("name")
        if tag == "form" and given.get("method") == "post":
            self.form = Form(urljoin(self.address, given.get("action", "")))
            self.forms.append(self.form)
        elif tag in ("fieldset", "template"):
            self.unsent.append(tag == "template" or "disabled" in given)
        elif not self.form or any(self.unsent):
            return
        elif tag == "input" and name and given.get("type") != "file":
            if given.get("type") not in ("radio", "checkbox") or "checked" in given:
                self.form.fields[name] = given.get("value", "")
        elif tag == "textarea":
            self.form.fields[name], self.takes_text = "", name
        elif tag == "select":
            self.select = name
        elif tag == "option" and ("selected" in given or self.select not in self.form.fields):
            self.form.fields[self.select] = given.get("value", "")
            self.takes_text = None if "value" in given else self.select

    def handle_data(self, text):
        if self.form:
            self.form.text += text
            if self.takes_text:
                self.form.fields[self.takes_text] += text

    def handle_endtag(self, tag):
        self.takes_text = None
        if tag == "form":
            self.form = None
        elif tag in ("fieldset", "template"):
            self.unsent.pop()
