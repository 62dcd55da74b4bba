"""Using the dashboard as a person does."""

import re

from playwright.sync_api import expect

from trodden.server.dashboard.sessions import TOKEN_HEADER

expect.set_options(timeout=20_000)


def visit(page, path):
    page.goto(path)
    settled(page)
    return page


def other_tab(page, path):
    return visit(page.context.new_page(), path)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settled(page)


def settled(page):
    expect(page.locator("#loader, [aria-busy]")).to_have_count(0)


def token_in(answer):
    return {TOKEN_HEADER: re.search(r'data-token="(.+?)"', answer.text)[1]}
