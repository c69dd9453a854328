"""One self-contained HTML page for each night, whether it was published or stopped."""
