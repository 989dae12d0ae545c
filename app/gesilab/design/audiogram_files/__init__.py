"""Reading audiograms as people have them: typed, in a spreadsheet, or in a Clarity challenge's file."""
