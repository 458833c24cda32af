"""One table type, and its forms as text, Markdown, HTML, LaTeX and a data frame."""
