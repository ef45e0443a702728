"""A stand-in for mstflint, with its arguments, its output and its exit statuses.

It runs as a program. flash.py keeps its files, in $UNIFABRIC_FIRMWARE:

    flash-LID   JSON: a device's psid, and its stored and running versions
    hold-LID    While this exists, a burn does not end
    broken-LID  A burn fails
    reset-LID   Made by swreset
    commands    Gains a line for each run
"""

import argparse
import json
import os
import re
import signal
import sys
import time
from pathlib import Path
from typing import NoReturn

FOLDER = Path(os.environ.get("UNIFABRIC_FIRMWARE", ""))


def fail(message: str) -> NoReturn:
    print(f"-E- {message}")
    sys.exit(1)


def note(line: str) -> None:
    with (FOLDER / "commands").open("a") as log:
        print(line, file=log)


def load(path: Path, what: str) -> dict[str, str]:
    try:
        firmware: dict[str, str] = json.loads(path.read_text())
    except OSError as error:
        fail(f"Cannot open {what}. {error.strerror}")
    except ValueError:
        fail(f"Cannot open {what}. No valid image found")
    return firmware


def query(firmware: dict[str, str]) -> None:
    print("Image type:            FS4")
    print(f"FW Version:            {firmware['stored']}")
    if firmware["running"] != firmware["stored"]:
        print(f"FW Version(Running):   {firmware['running']}")
    print("Description:           UID                GuidsNumber")
    print("Image VSD:             N/A")
    print("Device VSD:            N/A")
    print(f"PSID:                  {firmware['psid']}")
    print("Security Attributes:   N/A")


def burn(lid: int, device: dict[str, str], path: Path) -> None:
    def clean_up(number: int, _: object) -> None:
        note(f"interrupted {lid}")
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    signal.signal(signal.SIGTERM, clean_up)
    image = load(path, f"Image: {path}")
    print(f"\n    Current FW version on flash:  {device['stored']}")
    print(f"    New FW version:               {image['stored']}\n")
    if image["psid"] and image["psid"] != device["psid"]:
        fail("PSID mismatch.")
    print("Writing Boot image component -   0%", end="\r", flush=True)
    note(f"burn {lid}")
    while (FOLDER / f"hold-{lid}").exists():
        time.sleep(0.02)
    if (FOLDER / f"broken-{lid}").exists():
        fail("Burning FS4 image failed: Rejected authentication")
    image = load(path, f"Image: {path}")  # mstflint reads it as it goes.
    (FOLDER / f"flash-{lid}").write_text(
        json.dumps({**device, "stored": image["stored"]})
    )
    print("-I- To load new FW, issue system-level reset.")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("-d")
    parser.add_argument("-i")
    parser.add_argument("-y", action="store_true")
    parser.add_argument("command", choices=["query", "burn", "swreset"])
    args = parser.parse_args()
    if not args.d:
        return query(load(Path(args.i), f"Image: {args.i}"))
    address = re.fullmatch(r"lid-(0x[0-9a-f]+),\w+,\d+", args.d)
    if not address:
        fail(f"Cannot open Device: {args.d}. No such file or directory")
    lid = int(address[1], 16)
    device = load(FOLDER / f"flash-{lid}", f"Device: {args.d}")
    if args.command == "query":
        query(device)
    elif args.command == "burn":
        burn(lid, device, Path(args.i))
    else:
        print(f"-I- Sending reset command to device {args.d} ...")
        note(f"swreset {lid}")
        (FOLDER / f"reset-{lid}").touch()
        print("-I- Reset command accepted by the device.")


if __name__ == "__main__":
    main()
