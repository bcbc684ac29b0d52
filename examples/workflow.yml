# Copy this to .github/workflows/seenit.yml, and replace OWNER/seenit with the repository that holds seenit.
name: seenit

on:
  issues:
    types: [opened, edited] # add `labeled` if your settings have only_labels
  issue_comment:
    types: [created, edited]
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  issues: write
  contents: read # for .github/seenit.yml, and the release that holds a fix
  pull-requests: read # for the one that closed an issue

jobs:
  seenit:
    # Not for pull requests, nor for a new comment that is neither the reporter's nor a command.
    if: >-
      !github.event.issue.pull_request &&
      (github.event_name != 'issue_comment' || github.event.action == 'edited' ||
      github.event.comment.user.id == github.event.issue.user.id ||
      contains(github.event.comment.body, '/') || contains(github.event.comment.body, '@seenit'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Runs on one issue take turns, so that two can never both post.
    concurrency:
      group: seenit-${{ github.event.issue.number || 'train' }}
    # For a second opinion from a language model, see docs/second-opinion.md.
    steps:
      - uses: OWNER/seenit@main
