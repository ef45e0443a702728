"""What the tests in a browser share."""

from unifabric_lab import guid_text

HOSTILE = "<img src=x onerror=alert(1)>"


def id_of(room, switch):
    return guid_text(room.ib.topology[switch].guid)


def wait_until_healthy(room):
    def healthy():
        labelled = room.cluster.label_values().keys() >= set(room.tree.hosts)
        return labelled and not room.cluster.list("fabricalarms")

    room.lab.wait_for(healthy, "every label, and no alarm")


def expect_column(browser, table, title, expected):
    browser.lab.expect(browser.column, expected, table, title)


def find_row(browser, table, **cells):
    """Wait for a row that has these cells, by their titles, and return all of it."""

    def found():
        rows = browser.table(table)
        matches = [row for row in rows if cells.items() <= row.items()]
        assert matches, rows
        return matches[0]

    return browser.wait_for(found, f"{cells} in the {table}")


def pick(browser, label, text):
    """Choose a name in a box that completes it."""
    browser.type(f'input[aria-label^="{label}"]', text)
    browser.click('[role="listbox"]:not([hidden]) .name', text)
