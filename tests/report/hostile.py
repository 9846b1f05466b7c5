"""Texts that some output format would take for something other than text."""

HOSTILE = [
    "</script><script>window.hacked=1</script>",
    '"><img src=x onerror="window.hacked=1">',
    "<!--<script>",
    "javascript:window.hacked=1",
    "\x1b[2J\x1b]0;title\x07\x9b",
    "=HYPERLINK(A1)&cmd|' /C calc'!A0",
    "$\\frac{$ & $data ]]> #/?id=%",
    "__proto__",
]
