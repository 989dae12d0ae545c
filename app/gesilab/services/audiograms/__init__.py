"""Laboratory participants' audiograms: whose they can be, what is stored, and how it changes."""
