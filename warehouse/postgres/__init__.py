"""The copy of the views that `publish_to` keeps in PostgreSQL."""
