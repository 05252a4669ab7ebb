site_name: plytune
site_dir: build/site
use_directory_urls: false
strict: true
theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from the internet
  navigation_depth: 3
extra_css: [site.css]
hooks: [docs/tools/hooks.py]
exclude_docs: tools/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - guides/own-game.md
      - guides/speed.md
      - guides/chance.md
      - guides/engines.md
      - guides/fit.md
      - guides/contest.md
      - guides/research.md
      - guides/runs.md
      - guides/browser.md
  - Questions: questions.md
  - Explanation:
      - explanation/choosing.md
      - explanation/method.md
      - explanation/search.md
      - explanation/results.md
      - architecture.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/python.md
      - reference/games.md
      - reference/protocols.md
      - reference/files.md
      - reference/folders.md
