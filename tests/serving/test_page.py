import io

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from hf_bantu.serving import downloads
from tests.browser import browser, page  # noqa: F401
from tests.pretending import pretend


class User:
    def __init__(self, tab, url):
        self.tab, self.url = tab, url
        self.text, self.translation = tab.get_by_label("Text"), tab.get_by_label("Translation", exact=True)
        self.languages, self.status = tab.get_by_label("Languages"), tab.locator("#status")
        self.column, self.file_status = tab.get_by_label("Column"), tab.locator("#file-status")

    def open(self):
        self.tab.goto(self.url)
        expect(self.button("Translate")).to_be_enabled()
        return self

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    def choose(self, name, content):
        file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
        self.tab.get_by_label("Or a document").set_input_files(file)

    def fetch(self, link):
        with self.tab.expect_download() as download:
            self.tab.get_by_role("link", name=link).click()
        return download.value

    def translate(self, text, expected=None):
        self.text.fill(text)
        self.button("Translate").click()
        if expected is not None:
            expect(self.translation).to_have_js_property("innerText", expected, timeout=30_000)


@pytest.fixture
def user(page, url):  # noqa: F811
    return User(page, url).open()


def test_the_keyboard_reaches_the_button_the_translation_and_copy(user):
    user.tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    keyboard = user.tab.keyboard
    keyboard.type("red\n\nblue")
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(user.translation).to_have_js_property("innerText", "red en-zu\n\nblue en-zu", timeout=30_000)
    keyboard.press("Tab")
    expect(user.translation).to_be_focused()
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(user.status).to_have_text("Copied.")
    assert user.tab.evaluate("navigator.clipboard.readText()") == "red en-zu\n\nblue en-zu"


def test_no_translation_stands_under_another_direction_even_if_it_is_late(user, engine):
    user.translate("red", "red en-zu")
    user.languages.select_option("English to isiXhosa")
    expect(user.translation).to_be_empty()

    engine.gate.clear()
    engine.asked.clear()
    user.translate("blue")
    assert engine.asked.wait(30)
    with user.tab.expect_event("requestfailed"):
        user.languages.select_option("English to isiZulu")
    engine.gate.set()
    expect(user.translation).to_be_empty()
    user.text.press("Control+Enter")
    expect(user.translation).to_have_text("blue en-zu")


def test_back_keeps_the_direction_with_the_text(user):
    user.languages.select_option("English to isiXhosa")
    user.text.fill("red")
    user.tab.goto(f"{user.url}directions")
    user.tab.go_back()
    expect(user.text).to_have_value("red")
    expect(user.languages).to_have_value("English to isiXhosa")
    expect(user.tab.locator("#count")).to_contain_text("3 of")


def test_an_empty_text_or_a_failure_is_explained_and_erases_nothing(user):
    user.translate("red", "red en-zu")
    user.translate(" ")
    expect(user.status).to_have_text("Type or paste some text first.")
    user.tab.route("**/translate", lambda route: route.abort())
    user.translate("blue")
    expect(user.status).to_contain_text("The server does not answer")
    expect(user.translation).to_have_text("red en-zu")


def test_a_phone_shows_the_error_and_marks_the_old_translation_as_old(user):
    user.tab.set_viewport_size({"width": 360, "height": 330})  # what is left above a keyboard
    user.translate("red", "red en-zu")
    expect(user.translation).to_have_accessible_description("")
    user.tab.route("**/translate", lambda route: route.abort())
    user.text.fill("blue\n" * 20)
    user.text.press("Control+Enter")
    expect(user.status).to_contain_text("The server does not answer")
    expect(user.status).to_be_in_viewport(ratio=1)
    expect(user.translation).to_have_accessible_description("of your earlier text")
    expect(user.translation).to_have_css("opacity", "0.5")


def test_directions_that_fail_to_load_are_explained_and_can_be_tried_again(page, url):  # noqa: F811
    user = User(page, url)
    page.route("**/directions", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    page.goto(url)
    user.text.press("Control+Enter")
    expect(user.status).to_contain_text("The languages could not be loaded.")
    user.button("Try again").click()
    user.translate("red", "red en-zu")


def test_the_limit_is_shown_and_the_boxes_are_of_one_height(user):
    user.translate("a" * 10_001)
    expect(user.tab.locator("#count")).to_have_text("10,001 of 10,000 characters")
    expect(user.status).to_contain_text("too long")
    user.translate("\n".join(["red"] * 300), "\n".join(["red en-zu"] * 300))
    user.text.fill("red")
    heights = {box.bounding_box()["height"] for box in (user.text, user.translation)}
    assert len(heights) == 1 and 176 < heights.pop() < user.tab.viewport_size["height"]


def test_a_slow_request_can_be_cancelled(user, engine):
    user.translate("red", "red en-zu")
    engine.gate.clear()
    user.translate("blue")
    with user.tab.expect_event("requestfailed"):
        user.button("Cancel").click()
    expect(user.status).to_have_text("Cancelled.")
    expect(user.translation).to_have_text("red en-zu")


def test_swapping_is_offered_where_the_model_has_both_directions(user):
    user.translate("red", "red en-zu")
    user.button("Swap").click()
    expect(user.languages).to_have_value("isiZulu to English")
    expect(user.text).to_have_value("red en-zu")
    user.languages.select_option("English to isiXhosa")
    expect(user.button("Swap")).to_be_hidden()


def test_swapping_never_loses_typed_text(user):
    def swap(expected):
        user.button("Swap").click()
        expect(user.text).to_have_value(expected)

    user.translate("red", "red en-zu")
    swap("red en-zu")
    user.translate("red en-zu", "red en-zu zu-en")
    swap("red")
    user.translate("red", "red en-zu")
    swap("red en-zu")
    user.text.fill("bomvu")
    swap("red")
    swap("bomvu")


def test_swapping_does_not_put_an_old_translation_over_new_text(user):
    user.translate("red", "red en-zu")
    user.text.fill("bomvu")
    user.button("Swap").click()
    expect(user.languages).to_have_value("isiZulu to English")
    expect(user.text).to_have_value("bomvu")


def test_a_document_is_uploaded_and_its_translation_downloaded_with_a_key(page, serve):  # noqa: F811
    user = User(page, serve(key="secret")).open()
    user.choose("leaflet.csv", "id,words\n1,red\n")
    expect(user.file_status).to_contain_text("type it in the Key box")
    page.get_by_label("Key").fill("secret")
    user.button("Translate document").click()
    expect(user.file_status).to_have_text("Choose the column to translate.")
    user.column.select_option("words")
    user.button("Translate document").click()
    download = user.fetch("Download")
    assert download.suggested_filename == "leaflet_zu.csv"
    assert download.path().read_text() == "id,words,Draft (zu)\n1,red,red en-zu\n"


def test_each_table_offers_its_own_columns_and_forgets_the_last_choice(user):
    user.choose("first.csv", "id,<b>words</b>\n1,red\n")
    expect(user.column.locator("option")).to_have_text(
        ["Choose…", "id", "<b>words</b>", "No. 1, starting with “id”", "No. 2, starting with “<b>words</b>”"]
    )
    user.column.select_option("2")
    user.button("Translate document").click()
    assert user.fetch("Download").path().read_text().count("en-zu") == 2

    user.choose("second.csv", "English,isiZulu\nred,bomvu\n")
    expect(user.column.locator("option:checked")).to_have_text("English")
    user.languages.select_option("isiZulu to English")
    expect(user.column.locator("option:checked")).to_have_text("isiZulu")
    user.choose("third.txt", "red")
    expect(user.column).to_be_hidden()


def test_an_upload_ends_with_a_review_sheet_and_does_not_disturb_typing(user, engine):
    engine.gate.clear()
    user.choose("notice.txt", "red\nBe silent\n")
    user.button("Translate document").click()
    assert engine.asked.wait(30)
    user.button("Swap").click()
    user.text.press_sequentially("bl")
    engine.gate.set()
    expect(user.file_status).to_have_text("Done. Sentences with faults: 1. Others that may be wrong: 0.")
    user.tab.keyboard.type("ue")
    expect(user.text).to_have_value("blue")
    expect(user.tab.get_by_role("link", name="notice.txt (English to isiZulu)")).to_be_visible()

    sheet = user.fetch("review sheet")
    assert sheet.suggested_filename == "notice_zu_review.xlsx"
    _, doubtful, sure = load_workbook(io.BytesIO(sheet.path().read_bytes())).active.values
    assert doubtful[0] == "Be silent" and "nothing" in doubtful[3]
    assert sure[:2] == ("red", "red en-zu")


def test_the_page_lists_what_a_document_left_untranslated(user):
    user.choose("notice.md", f"red\n\n{'x' * 600}\n")
    user.button("Translate document").click()
    expect(user.tab.locator("#untranslated")).to_contain_text("very long runs of characters with no space: 1")


def test_faults_are_listed_before_other_doubts(page, serve):  # noqa: F811
    model = pretend({"red": "za za za za za", "Be silent": ""})
    User(page, serve(model)).open().translate("red\nBe silent", "za\nBe silent")
    expect(page.locator("#doubts li")).to_contain_text(["Be silent Fault:", "repeated itself"])


def test_an_expired_link_is_explained_on_the_page_and_in_a_tab_of_its_own(user, monkeypatch):
    monkeypatch.setattr(downloads, "MINUTES", 0)
    user.choose("notice.txt", "red")
    user.button("Translate document").click()
    user.tab.get_by_role("link", name="Download").click()
    expect(user.file_status).to_have_text("The link has expired. Translate the document again.")
    assert user.tab.goto(user.url + user.tab.locator("#download").get_attribute("href")).status == 404
    user.tab.get_by_role("link", name="Translate the document again").click()
    expect(user.text).to_be_visible()


def test_doubtful_sentences_are_marked_and_text_stays_text(page, url):  # noqa: F811
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    user = User(page, url).open()
    user.translate(f"red\n{(silent := 'Be <b>silent</b> <img src=x>')}", f"red en-zu\n{silent}")
    expect(user.translation.locator("*")).to_have_count(1)
    expect(user.translation.locator("mark")).to_contain_text("silent")
    expect(page.get_by_role("listitem")).to_contain_text("nothing")
    assert all(address.startswith(url) for address in requested)
