"""Creating and changing a study, and looking it over before launch."""
