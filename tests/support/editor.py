"""An admin at the rule editor, in Chromium."""

from playwright.sync_api import expect


class Editor:
    def __init__(self, page, server, device):
        self.page, self.server, self.device = page, server, device

    def click(self, name, role="link"):
        self.page.get_by_role(role, name=name).first.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def write(self, start, way=None, **typed):
        """Make a rule from a goal or a template. `typed` is by label, with _ for a blank."""
        self.page.goto(f"{self.server.url}/rules/")
        self.click("New rule")
        self.click(start)
        if way:
            self.click(way)
        for label, value in typed.items():
            self.field(label.replace("_", " ")).fill(value)
        self.save()

    def set_up(self, id, **typed):
        """Switch a built-in rule on, and publish it."""
        self.page.goto(f"{self.server.url}/rules/edit/{id}/")
        self.page.locator("[name=enabled]").check()
        for name, value in typed.items():
            field = self.page.locator(f"[name={name}]")
            field.set_checked(value) if isinstance(value, bool) else field.fill(value)
        self.save()
        self.publish()
        self.device.run("sync")

    def save(self):
        self.click("Save to draft", "button")
        expect(self.page.get_by_text("Saved in the draft")).to_be_visible()

    def publish(self):
        if not self.page.url.endswith("/publish/"):
            self.click("Review and publish")
        for warning in self.page.get_by_label("I know that this runs code").all():
            warning.check()
        self.click("Publish", "button")
        expect(self.page.get_by_role("status")).to_contain_text("is published")

    def feed(self):
        self.page.goto(self.server.url)
        return self.page

    def enforced(self, version):
        count = self.page.locator("#coverage")
        expect(count).to_have_text(f"Policy {version} is enforced on 1 of 1 device")
