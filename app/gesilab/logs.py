"""Logging. There is no access log: addresses hold private links and recruiter IDs."""

import logging


def configure(level: int = logging.INFO) -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("gesilab").setLevel(level)
