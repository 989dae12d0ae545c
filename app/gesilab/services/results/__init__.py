"""Computing a study's results from its stored answers, keeping them up to date, and freezing them."""
