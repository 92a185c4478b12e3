"""What a person does on the pages, most of it in the chat."""

import re

from playwright.sync_api import expect

from tests.harness import eventually


def open_page(page, caller, word="chat"):
    page.goto(f"/datasets/{caller.dataset}/{word}")
    expect(page.locator("body")).to_have_attribute("data-socket", "live")


def wait_until(page, check):
    """For what a route's handler notes, since handlers run only during a call to Playwright."""
    eventually(lambda: page.wait_for_timeout(1) or check())


def confirm(page, verb):
    page.get_by_role("dialog").get_by_role("button", name=verb, exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def paste(page, source, text):
    """Returns the document's card, once it has its receipt."""
    page.get_by_role("button", name="Add a document").click()
    page.get_by_role("textbox", name="Document").fill(text)
    page.get_by_label("Source", exact=True).fill(source)
    page.get_by_role("button", name="Remember", exact=True).click()
    card = page.locator("[data-job=done]", has=page.get_by_role("heading", name=source))
    expect(card).to_be_visible()
    return card


def say(page, message):
    """Returns the answer."""
    answers = page.locator(".answer")
    answer = answers.nth(answers.count())
    page.get_by_label("Message").fill(message)
    page.keyboard.press("Enter")
    expect(answer).to_be_visible()
    return answer


def node(page, words):
    """The graph's beliefs that hold these words."""
    return page.locator("[data-belief-id]", has_text=re.compile(re.escape(words)))
