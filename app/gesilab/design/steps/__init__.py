"""What a listener is asked, in what order, and what they may answer."""
