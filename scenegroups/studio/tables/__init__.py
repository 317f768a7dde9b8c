"""A table, as SQL or as a spreadsheet, read as a form."""
