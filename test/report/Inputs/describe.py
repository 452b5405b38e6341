"""Prints the data of a report's last function as text: the rows with their marks, then the live ranges."""

import json
import re
import sys
from pathlib import Path

details = json.loads(re.findall(r'class="details">(.*)</script>', Path(sys.argv[1]).read_text())[-1])
values, places = details["values"] + [["-"]], details["places"] + [["-"]]
labels = {row: f"{name} x{frequency:g}" for row, name, frequency, _ in details["blocks"]}
marks = {row: f"{kind} {values[value][0]} {places[slot][0]}" for row, kind, _, value, slot in details["marks"]}
for file in details["files"]:
    print("file", file["name"], len(file["registers"]))
for row, (before, after) in enumerate(zip(details["before"], details["after"])):
    live = ",".join(str(file["pressure"][row]) for file in details["files"])
    print(f"{row}: live {live} | {labels.get(row, before)} | {marks.get(row, '')} | {after}")
for row, callee, kept in details["calls"]:
    print(f"call at {row} to {callee} keeps {kept}")
for value, place, first, last in zip(*[iter(details["segments"])] * 4):
    print(f"{values[value][0]} in {places[place][0]} from {first} to {last}")
