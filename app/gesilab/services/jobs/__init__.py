"""Background jobs: asking for them, handing them to workers, and running them."""
