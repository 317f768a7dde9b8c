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


def test_a_purchase_approval_is_built_tried_and_published_by_clicks_and_runs(run_demo, window):
    with run_demo() as demo:
        page = window(demo, "Admin")
        page.goto(f"{demo.url.rstrip('/')}/admin/")
        page.get_by_role("link", name="Add: Processes").click()
        page.get_by_label("Name", exact=True).fill("Equipment order")
        page.get_by_role("button", name="Create the draft").click()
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
        carol.choose("Who does it", "Particular people")
        for signer in ("Dan Whitfield", "Carol Nakamura"):
            carol.field(signer).check()
        carol.choose("If there are several people", "Everyone must sign")
        carol.press("Save")
        carol.press("Remove step")
        expect(page.locator(".diagram")).not_to_contain_text("Countersign")
        carol.press("Undo")
        expect(page.locator(".diagram")).to_contain_text("Price > USD 1,000.00")

        carol.press("Settings", "link")
        carol.field("Title of a request").fill("{{ What for }}")
        carol.press("Save")

        page.get_by_role("link", name="Try it").click()
        page.get_by_label("Requester").select_option(label="Ann Lindqvist")
        expect(page.locator(".diagram")).to_contain_text("Price > USD 1,000.00")
        page.get_by_label("What for").fill("A test")
        for price, signers in (("1000", 0), ("1000.01", 1)):
            page.get_by_label("Price").fill(price)
            with page.expect_navigation():
                page.get_by_role("button", name="Show the route").click()
            expect(page.locator("ol.route")).to_contain_text("Manager")
            expect(page.locator("ol.route li", has_text="Dan Whitfield")).to_have_count(signers)
        page.get_by_role("link", name="Back to the designer").click()
        carol.press("Publish")
        expect(carol.panel).to_contain_text("Published as version 1.")

        ann = window(demo, "Requester")
        ann.get_by_role("link", name="New request").first.click()
        ann.get_by_role("link", name="Equipment order").click()
        ann.get_by_label("What for").fill("A plotter")
        ann.get_by_label("Price").fill("1000.01")
        ann.get_by_role("button", name="Submit request").click()
        for part, then in (
            ("Manager", "Dan Whitfield"),
            ("Finance", "Waiting for Carol Nakamura"),
            ("Admin", "Approved"),
        ):
            approver = window(demo, part)
            approver.get_by_role("link", name="A plotter").click()
            approver.get_by_role("button", name="Approve", exact=True).click()
            expect(ann.locator("#summary")).to_contain_text(then)
        expect(ann.locator("#summary")).not_to_contain_text("Waiting")
