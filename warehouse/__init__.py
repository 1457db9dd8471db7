"""Our own storage: its layout and migrations, writing, reading, and the copy for BI tools."""
