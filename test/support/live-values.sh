#!/bin/sh
# live-values.sh COUNT DEFINITION MIDDLE USE RETURN: prints a function in which COUNT values are live at once.
# In DEFINITION and USE, {} stands for the value. MIDDLE, which may be empty, stands between the two.
each() { seq -f '%%%g' "$1" | while read -r value; do echo "    $2" | sed "s/{}/$value/g"; done; }
printf -- '---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n'
each "$1" "$2"
printf '    %b\n' "$3"
each "$1" "$4"
echo "    $5"
