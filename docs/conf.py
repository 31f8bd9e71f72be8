"""Settings of the manual's site, which `make docs` builds with Sphinx."""

import sys
from pathlib import Path

import omicsieve

sys.path.insert(0, str(Path(__file__).parents[1]))

project = "omicsieve"
author = "The omicsieve developers"
copyright = f"2027 {author}"
release = omicsieve.__version__

extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "scripts.site_navigation",
    "scripts.site_reference",
]
myst_heading_anchors = 4
myst_enable_extensions = ["deflist"]
smartquotes = False  # It would turn the two hyphens of a flag into a dash.

# In a docstring, `name` is a link if there is such an object, and code otherwise.
default_role = "py:obj"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_param = False
napoleon_use_ivar = True
strip_signature_backslash = True  # Otherwise `model_` would lose its underscore.
toc_object_entries_show_parents = "hide"

html_theme = "pydata_sphinx_theme"
html_title = "omicsieve manual"
html_show_sourcelink = html_copy_source = False
html_show_search_summary = False  # A page that is opened as a file cannot fetch the summaries.
templates_path = ["theme/templates"]
html_static_path = ["theme/static"]
html_css_files = ["manual.css"]
html_sidebars = {"**": ["all-pages"]}
html_context = {"default_mode": "auto"}
html_theme_options = {
    "navbar_center": [],
    "navbar_end": ["theme-switcher"],
    "primary_sidebar_end": [],
    "secondary_sidebar_items": ["page-toc"],
    "search_bar_text": "Search the manual",
    "show_toc_level": 2,
    "footer_start": ["copyright"],
    "footer_end": [],
}
