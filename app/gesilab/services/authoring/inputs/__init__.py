"""Reading an experimenter's word lists, recordings and archives into a study's materials."""
