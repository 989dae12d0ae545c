"""Procedures decide which word a listener hears next, and in which condition and at which SNR."""
