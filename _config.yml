title: Sequence Modelling
author: the seqcourse authors
copyright: "2027"
only_build_toc_files: true

# book/extension/execution.py runs the pages and caches their output.
execute:
  execute_notebooks: cache
  timeout: 7200  # seconds a cell, which may share a slow core or wait for a model
  stderr_output: remove-warn

html:
  home_page_in_navbar: false  # the logo leads there

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.mathjax
    - sphinx-mathjax-offline
    - sphinx_exercise
    - sphinx_proof
    - sphinxcontrib.bibtex
  local_extensions:
    book.extension: .
  recursive_update: true
  config:
    language: en
    html_show_copyright: false
    templates_path: [_templates]
    html_use_index: false
    html_domain_indices: false
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []  # else search shows twice and the phone menu is dead
      use_fullscreen_button: false
      navigation_with_keys: false  # the arrows scroll listings and move sliders
      article_header_start: [toggle-primary-sidebar.html, running-title.html]
    mathjax3_config:
      chtml: {matchFontHeight: false, scale: 1.13}  # alike whatever the system's font
      options: {menuOptions: {settings: {inTabOrder: false}}}  # else Tab stops at each symbol
    myst_heading_anchors: 3
    nb_merge_streams: true
    nb_render_markdown_format: myst
    numfig_format: {figure: Figure %s, table: Table %s, code-block: Listing %s}
    exercise_style: solution_follow_exercise
    proof_minimal_theme: true
    bibtex_default_style: plain
    bibtex_reference_style: author_year_round
    default_role: code
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_default_options: {members: true}
    add_module_names: false
    python_maximum_signature_line_length: 80
    toc_object_entries_show_parents: hide
