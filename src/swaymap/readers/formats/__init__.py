"""One module for each kind of export.

Each has a `FORMAT`. One that comes as JSON has `is_record(record)` and `add_record(record, harvest)`; as a table,
`is_table(table)`, `add_table(table, harvest)` and the `HEADER` names to find it by; as other text, `is_text(opening)`
and `add_text(source, harvest)`.
"""
