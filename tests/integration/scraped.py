"""Reads a page of metrics."""

import re


def series(page, name, **wanted):
    """Return the labels and value of each unifabric_NAME that has these labels."""
    found = []
    for text, value in re.findall(rf"^unifabric_{name}({{.*}})? (\S+)$", page, re.M):
        labels = dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', text))
        if wanted.items() <= labels.items():
            found.append((labels, float(value)))
    return found
