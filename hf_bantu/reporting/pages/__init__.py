"""A report as Markdown, HTML and LaTeX."""
