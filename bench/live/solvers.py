"""A script for each MiniWoB++ task. Each reads the goal and the controls from Porthole's replies."""

import re
from collections.abc import Callable
from datetime import date, time
from typing import Any

from rig import Reader, step

SOLVERS: dict[str, Callable[[Reader], object]] = {}


def solves(solver: Callable[[Reader], object]) -> None:
    SOLVERS[solver.__name__.replace("_", "-")] = solver


def named(r: Reader, role: str, name: str) -> int:
    return r.id(rf"^{role}: {re.escape(name)}(,| =|$)")


def click(r: Reader, role: str, name: str) -> dict[str, Any]:
    return step("click", named(r, role, name))


def submit(r: Reader, *steps: dict[str, Any]) -> None:
    r.act(*steps, click(r, "button", "Submit"))


def quoted(r: Reader) -> list[str]:
    return re.findall(r'"([^"]*)"', " ".join(re.findall(r"^L[01]: ([^\[\n]*)", r.replies[0], re.MULTILINE)))


def shows(r: Reader, words: str) -> bool:
    return f"[button: {words}]" in r.replies[-1]


def pick_date(r: Reader, field: int, text: str) -> None:
    month, day, year = map(int, text.split("/"))
    r.act(step("click", field))
    names = [f"{date(year, n, 1):%B}" for n in range(1, 13)]
    for _ in names:
        shown = names.index(r.read(rf"({'|'.join(names)}) {year}")[0]) + 1
        if shown == month:
            break
        r.act(step("click", r.id("Prev" if shown > month else "Next")))
    r.act(click(r, "button", str(day)))


@solves
def click_button(r: Reader) -> None:
    r.act(click(r, "button", quoted(r)[0]))


@solves
def click_link(r: Reader) -> None:
    r.act(click(r, "button", quoted(r)[0]))


@solves
def click_checkboxes(r: Reader) -> None:
    names = r.read("Select (.*) and click")[0].split(", ")
    submit(r, *(click(r, "checkbox", name) for name in names if name != "nothing"))


@solves
def click_option(r: Reader) -> None:
    submit(r, click(r, "radio", r.read("Select (.*) and click")[0]))


@solves
def choose_list(r: Reader) -> None:
    submit(r, step("select", r.id("^select"), r.read("Select (.*?) from")[0]))


@solves
def click_scroll_list(r: Reader) -> None:
    submit(r, *(step("select", r.id("^select"), name) for name in r.read("Select (.*?) from")[0].split(", ")))


@solves
def enter_text(r: Reader) -> None:
    submit(r, step("type", r.id("^textbox"), quoted(r)[0]))


@solves
def enter_password(r: Reader) -> None:
    submit(r, *(step("type", field, quoted(r)[0]) for field in r.all("^password")))


@solves
def login_user_popup(r: Reader) -> None:
    user, password = quoted(r)
    steps = [step("type", r.id("Username"), user), step("type", r.id("Password"), password), click(r, "button", "OK")]
    if r.act(*steps).startswith("error"):
        r.act(click(r, "button", "Cancel"), *steps)


@solves
def enter_date(r: Reader) -> None:
    month, day, year = r.read(r"(\d+)/(\d+)/(\d+)")
    submit(r, step("type", r.id("^date"), f"{year}-{month}-{day}"))


@solves
def enter_time(r: Reader) -> None:
    hour, minute, half = r.read(r"(\d+):(\d+) ([AP])M")
    submit(r, step("type", r.id("^time"), f"{time(int(hour) % 12 + 12 * (half == 'P'), int(minute)):%H:%M}"))


@solves
def choose_date(r: Reader) -> None:
    pick_date(r, r.id("^textbox"), r.read(r"(\d+/\d+/\d+)")[0])
    submit(r)


@solves
def click_dialog_2(r: Reader) -> None:
    r.act(click(r, "button", {"x": "Close"}.get(quoted(r)[0], quoted(r)[0])))


def search_folds(r: Reader) -> None:
    for fold in r.all("^tab(?!.*selected)"):
        if not shows(r, quoted(r)[0]):
            r.act(step("click", fold))
    r.act(click(r, "button", quoted(r)[0]))


SOLVERS["click-tab-2"] = SOLVERS["click-collapsible-2"] = search_folds


@solves
def click_menu(r: Reader) -> None:
    *path, last = r.read("Select (.*)")[0].split(">")
    for name in path:
        r.act(step("hover", named(r, "menuitem", name)))
    r.act(click(r, "menuitem", last))


@solves
def navigate_tree(r: Reader) -> None:
    folders = r.all("expandable") if "expandable" in r.replies[0] else []
    while folders and not shows(r, quoted(r)[0]):
        if "expandable" in r.act(step("click", folders.pop())):
            folders += r.all("expandable")
    r.act(click(r, "button", quoted(r)[0]))


@solves
def use_autocomplete(r: Reader) -> None:
    start, end, *_ = [*quoted(r), ""]
    r.act(step("type", r.id("^textbox"), start))
    submit(r, step("click", r.id(f"^(?!textbox).*: {start}.*(?<={end})$")))


def nudge(r: Reader, control: int, now: str) -> None:
    distance = int(r.read(r"Select (-?\d+)")[0]) - int(r.read(now)[0])
    keys = " ".join(["Up" if distance > 0 else "Down"] * abs(distance))
    submit(r, *([step("press", control, keys)] if keys else []))


@solves
def use_slider(r: Reader) -> None:
    nudge(r, r.id("slider"), r"^L\d+: (-?\d+)$")


@solves
def use_spinner(r: Reader) -> None:
    nudge(r, r.id("^textbox"), r"= (-?\d+)")


@solves
def drag_items(r: Reader) -> None:
    name, where = r.read(r"L0: Drag (\S+) (.*)")
    items = r.all("^draggable")
    item = named(r, "draggable", name)
    places = {"top": 0, "bottom": -1, "up by": items.index(item) - 1, "down by": items.index(item) + 1}
    place = next((n for words, n in places.items() if words in where), None)
    r.act(step("drag", item, to=items[int(re.findall(r"\d", where)[0]) - 1 if place is None else place]))


@solves
def drag_box(r: Reader) -> None:
    submit(r, step("drag", r.id(": s"), to=r.id(": L")))


@solves
def copy_paste(r: Reader) -> None:
    submit(r, step("paste", r.id("^textbox[^=]*$"), r.read(r"= (.*?)\]")[0] + " "))


@solves
def scroll_text(r: Reader) -> None:
    submit(r, step("type", r.all("^textbox")[1], r.read(r"(\w+)\W*\nL\d+: \[textbox[^=]*$")[0]))


@solves
def read_table(r: Reader) -> None:
    key = r.read("value of (.*?) into")[0]
    submit(r, step("type", r.id("^textbox"), r.read(rf"\| {key} \| (.*) \|")[0]))


@solves
def email_inbox(r: Reader) -> None:
    sender, task = r.read(r"email by (\S+) and (.*)")
    r.call("find", ref_id=r.ref, pattern=sender)
    if "star icon" in task or "trash icon" in task:
        r.act(step("click", r.id(f"{'star' if 'star icon' in task else 'trash'} by {sender}$")))
        return
    r.act(click(r, "button", sender))
    r.act(step("click", r.id("Reply" if task.startswith("reply") else "Forward")))
    words = quoted(r)[0] if task.startswith("reply") else task.removesuffix(".").split()[-1]
    r.act(step("type", r.id("^textbox"), words), step("click", r.id("send")))


@solves
def social_media(r: Reader) -> None:
    user, action = r.read(r"user (@\w+)")[0], quoted(r)[0]
    r.call("open", ref_id=r.ref)
    name = r.read(rf"^L[1-9]\d*: (\S+) {user} ")[0]
    if action in ("Reply", "Retweet", "Like"):
        r.act(step("click", r.id(f"{action.lower()} by {name}$")))
    else:
        r.act(step("click", r.id(f"more by {name}$")))
        r.act(step("click", r.id(f": {action}")))


@solves
def search_engine(r: Reader) -> None:
    page, place = divmod(int(r.read(r"the (\d)\w\w search")[0]) - 1, 3)
    r.act(step("type", r.id("^textbox"), quoted(r)[0]), click(r, "button", "Search"))
    if page:
        r.act(click(r, "button", str(page + 1)))
    r.act(step("click", r.all("^button: [A-Z](?!earch)")[place]))


@solves
def terminal(r: Reader) -> None:
    ending = r.read(r"(?:extension (\.[\w.]+)|no file extension)")[0]
    r.act(step("click", r.id("user")), step("press", text="l s Enter"))
    files = r.read(r"ls.*\nL\d+: (?:\[button: )?([^\]\n]*)")[0].split()
    name = next(name for name in files if (name.endswith(ending) if ending else "." not in name))
    r.act(step("press", text=" ".join(["r m Space", *name, "Enter"])))


@solves
def book_flight(r: Reader) -> None:
    kind, origin, goal, day = r.read(r"the (\w+) one-way flight from: (.*) to: (.*) on ([\d/]+)")
    field, search = r.id("Departure"), click(r, "button", "Search")
    for box, place in ((r.id("From"), origin), (r.id("To"), goal)):
        if "several options" in r.act(step("select", box, f"({place})" if place.isupper() else place)):
            r.act(step("click", r.id(f"^button: .*{re.escape(place)}")))
    pick_date(r, field, day)
    r.act(search)
    page = r.call("open", ref_id=r.ref)
    flights = re.findall(r"(\d+)h (\d+)m.*?\$(\d+)\]\((\d+)\)", page, re.DOTALL)
    best = min(flights, key=lambda f: int(f[2]) if kind == "cheapest" else 60 * int(f[0]) + int(f[1]))
    r.act(step("click", int(best[3])))


@solves
def focus_text(r: Reader) -> None:
    r.act(step("click", r.id("^textbox")))
