"""Users' data into a table: databases, files, sheets, layouts, and written numbers and dates."""
