"""The steps that a listener goes through: what they are asked, in what order, and what they may answer."""
