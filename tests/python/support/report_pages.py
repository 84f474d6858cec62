"""Opens a report in a browser. A console error, a dialog or a request for anything else fails the test."""

from contextlib import contextmanager


@contextmanager
def opened(browser, file, **options):
    page, faults = browser.new_page(**options), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda sent: sent.url.startswith((file.as_uri(), "data:")) or faults.append(sent.url))
    page.goto(file.as_uri())
    try:
        yield drawn(page) if options.get("java_script_enabled", True) else page
    finally:
        page.close()
        assert not faults


def drawn(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


def choose(page, **labels):
    for name, label in labels.items():
        page.select_option(f"#{name.replace('_', '-')}", label=label)
    return drawn(page)


def spoken(page, selector):
    """What a chart's marks tell a screen reader: each row's label and figure."""
    return page.eval_on_selector_all(
        f"{selector} path[aria-label]", "marks => marks.map(mark => mark.ariaLabel)"
    )
