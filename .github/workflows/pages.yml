name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

# One run at a time. A run that is training models is left to finish and cache them.
concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
      pages: read
    env:
      BOOK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"

      # The build decides what in the cache is out of date, so any earlier one will do.
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: _build/cache
          key: book-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: book-

      - uses: actions/configure-pages@v6
        id: pages

      - run: make book
        env:
          BOOK_URL: ${{ steps.pages.outputs.base_url }}

      - uses: actions/cache/save@v5
        if: always() && steps.cache.outcome == 'success'
        with:
          path: _build/cache
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deployment
