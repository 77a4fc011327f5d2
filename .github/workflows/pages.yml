# Tests every change, deploys main to GitHub Pages, and turns a tag such as v1.2.3 into a release.
name: Test and deploy

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Install the native tools
        run: sudo apt-get update -qq && sudo apt-get install -y -qq ccache ninja-build
      - name: Keep the toolchain and compiled objects
        uses: actions/cache@v6
        with:
          path: ~/.cache/tensorloupe
          key: toolchain-${{ hashFiles('scripts/setup/**') }}-${{ hashFiles('wasm/**', 'proto/**') }}
          restore-keys: toolchain-${{ hashFiles('scripts/setup/**') }}-
      - name: Check that the tag is the package's version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - name: Build and test
        run: CHROMIUM="$(command -v google-chrome)" npm test
      - name: Test the Python package, which packs the wheel
        run: npm run test:python
      - name: Pack what was tested
        run: |
          mkdir build/release
          cp dist/tensorloupe.html dist/python/*.whl build/release/
          npm pack --ignore-scripts --pack-destination build/release
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: build/release/
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist/site/

  deploy:
    if: github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - name: Attach the single file, the npm package and the wheel
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" release/* --clobber
