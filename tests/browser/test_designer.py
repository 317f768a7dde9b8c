from playwright.sync_api import expect


class Designer:
    def __init__(self, page):
        self.page, self.panel = page, page.locator(".panel")

    def click(self, target):
        """Each click redraws the workspace."""
        self.page.locator("#workspace").evaluate("old => old.dataset.old = ''")
        target.click()
        expect(self.page.locator("#workspace:not([data-old], .htmx-added)")).to_be_visible()

    def press(self, name, role="button"):
        self.click(self.page.get_by_role(role, name=name, exact=True))

    def field(self, label):
        return self.panel.get_by_label(label, exact=True).locator("visible=true")

    def choose(self, label, option):
        self.field(label).select_option(label=option)

    def insert(self, kind):
        self.click(
            self.panel.get_by_role("button").filter(has=self.page.get_by_text(kind, exact=True))
        )


def test_a_purchase_approval_is_built_by_clicks_and_then_runs(run_demo, window):
    with run_demo() as demo:
        page = window(demo, "Admin")
        page.goto(f"{demo.url.rstrip('/')}/admin/")
        page.get_by_role("link", name="Add: Process designs").click()
        page.get_by_label("Name").fill("Equipment order")
        page.get_by_role("button", name="Start designing").click()
        carol = Designer(page)

        carol.press("Form", "link")
        for label, kind in (("What for", "A line of text"), ("Price", "Money")):
            carol.field("Label").fill(label)
            carol.choose("Kind", kind)
            carol.press("Add field")
        expect(page.locator("#preview").get_by_label("What for")).to_be_visible()

        carol.press("Steps", "link")
        page.locator("[data-insert]").focus()
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Add a step")).to_be_focused()
        carol.insert("Approval")
        carol.field("Name").fill("Manager")
        carol.press("Save")

        carol.click(page.locator("[data-insert]").last)
        carol.insert("Choice")
        expect(page.locator(".problems")).to_contain_text("Say when this route is taken.")
        carol.choose("Field", "Price")
        carol.choose("Comparison", "is more than")
        carol.field("Value").fill("1000")
        carol.press("Save")
        carol.press("Add a step here", "link")
        carol.insert("Approval")
        carol.field("Name").fill("Countersign")
        carol.choose("Who does it", "People with a role")
        carol.choose("Role", "Finance")
        carol.choose("If there are several people", "Everyone must sign")
        carol.press("Save")
        carol.press("Remove step")
        expect(page.locator(".diagram")).not_to_contain_text("Countersign")
        carol.press("Undo")
        expect(page.locator(".diagram")).to_contain_text("Price > USD 1,000.00")

        carol.press("Settings", "link")
        carol.field("Title of a request").fill("{{ What for }}")
        carol.press("Save")
        carol.press("Publish")
        expect(carol.panel).to_contain_text("Published as version 1.")

        ann = window(demo, "Requester")
        ann.get_by_role("link", name="New request").first.click()
        ann.get_by_role("link", name="Equipment order").click()
        ann.get_by_label("What for").fill("A plotter")
        ann.get_by_label("Price").fill("1000.01")
        ann.get_by_role("button", name="Submit request").click()
        for part, waiting in (("Manager", "Dan Whitfield"), ("Finance", "Waiting for Mei Chen")):
            approver = window(demo, part)
            approver.get_by_role("link", name="A plotter").click()
            approver.get_by_role("button", name="Approve", exact=True).click()
            expect(ann.locator("#summary")).to_contain_text(waiting)
