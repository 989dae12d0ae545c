"""A listener's own use cases, from the study's link to the completion code."""
