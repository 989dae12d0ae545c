"""What a listener does, from opening the study's link to receiving the completion code."""
