"""The optional output files: JUnit XML, Markdown, the Excel workbook and the baseline."""
