"""SRTs against hearing loss as tables and as text, for a study and for a bare table of trials alike."""
