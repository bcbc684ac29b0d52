# `seenit setup --action OWNER/NAME@REF` writes this file. Its last line names the repository that holds seenit.
name: seenit

on:
  issues:
    types: [opened, edited, labeled] # `labeled` is needed only if your settings have only_labels
  issue_comment:
    types: [created, edited]
  # If your settings have answer_discussions, uncomment these, and give `discussions: write` below.
  # discussion:
  #   types: [created, edited]
  # discussion_comment:
  #   types: [created, edited]
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  issues: write
  contents: read # for .github/seenit.yml, and the release that holds a fix
  pull-requests: read # for the one that closed an issue
  discussions: read # to suggest answered ones

jobs:
  seenit:
    # Not for pull requests, nor for a comment that is neither the reporter's nor a command.
    # The last part is for a line that opens with a loose wording, such as "/not a dupe" or "/work around".
    if: >-
      !github.event.issue.pull_request &&
      (!github.event.comment ||
      github.event.comment.user.id == (github.event.issue.user.id || github.event.discussion.user.id) ||
      contains(github.event.comment.body, '@seenit') ||
      contains(github.event.comment.body, '/seenit') ||
      contains(github.event.comment.body, '/dup') ||
      contains(github.event.comment.body, '/not-duplicate') ||
      contains(github.event.comment.body, '/workaround') ||
      contains(github.event.comment.body, '/not-workaround') ||
      contains(github.event.comment.body, '/similar') ||
      contains(github.event.comment.body, '/retrain') ||
      ((startsWith(github.event.comment.body, '/') || contains(github.event.comment.body, fromJSON('"\n/"'))) &&
      (contains(github.event.comment.body, 'dup') || contains(github.event.comment.body, 'around'))))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Runs on one issue take turns, so that two can never both post.
    concurrency:
      group: seenit-${{ github.event.issue.number || github.event.discussion.number || 'train' }}
      queue: max
    # For a second opinion from a language model, see docs/second-opinion.md.
    steps:
      - uses: OWNER/seenit@main
