"""Uses the reports of spills.mir, of a long function among many, and of an empty file, as a reader would."""

import sys

from browser import Page, browser

HOSTILE = "</script><img src=x onerror=document.title=1><!--"


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"found {found!r}, wanted {wanted!r}")


def expect_in(part: str, texts: list[str]) -> None:
    if part not in "".join(texts):
        sys.exit(f"{part!r} is not in {texts!r}")


def use_small(page: Page) -> None:
    expect(page.texts(".function .name"), [HOSTILE, "void plain<int>(int)"])
    expect(page.texts("#title"), [HOSTILE])
    expect(page.evaluate("document.title"), "<i>.mir: spill report")
    expect(page.texts("img, #code b, #explanation b b, #input i"), [])
    expect([text for text in page.texts(".badge") if text in ("spill", "fold", "reload")],
           ["spill", "spill", "fold", "reload"])

    # The costliest access is chosen first.
    expect(page.texts(".chosen .badge"), ["fold"])
    expect_in("Runs about 8\u00d7 per call", page.texts("#explanation"))
    expect_in('across the call to "<b>callee</b>"', page.texts("#explanation"))
    expect_in("values want 2 registers and the callee keeps none", page.texts("#explanation"))
    expect_in("15 available", page.texts("#pressure text"))
    page.click("#explanation a")
    expect_in("CALL64pcrel32", page.texts(".chosen"))
    page.click(".row.reloads .badge")
    expect_in("Loads %1 from %stack.", page.texts("#explanation"))
    page.click(".row.reloads .value")
    expect({text.split()[0] for text in page.texts(".range.followed")}, {"%1"})
    expect(len(page.texts(".range.slot")), 2)
    page.click("#grouping button:last-child")
    expect(sorted(page.texts("#ranges text:not(.label)")), ["%0", "%1", "%2", "%3"])

    page.type("#filter", "PLAIN")
    expect(page.texts(".function .name"), ["void plain<int>(int)"])
    page.click(".function")
    expect(page.texts("#title, #rank"), ["void plain<int>(int)", "No stack traffic"])


def use_large(page: Page) -> None:
    expect(page.texts("#title"), ["long"])
    expect(len(page.texts(".function")), 1000)
    page.evaluate("document.getElementById('more').scrollIntoView()")
    page.click("#more")
    expect(len(page.texts(".function")), 1201)
    page.click("#pressure")
    row = int(page.texts(".chosen > :first-child")[0])
    expect(2000 < row < 3000, True)
    expect(len(page.texts("#rows > *")) < 100, True)
    expect(page.texts("#window"), [f"Rows {row - 75} to {row + 74}"])


with browser() as chromium:
    for path, use in zip(sys.argv[1:], [use_small, use_large, None], strict=True):
        chromium.open(path)
        if use:
            use(chromium)
        else:
            expect(chromium.texts("#functions"), ["The input has no functions."])
        expect(chromium.problems(), [])
