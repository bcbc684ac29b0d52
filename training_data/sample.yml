# Fictional: neither Teapot nor these people exist.
history:
  - number: 1
    days_ago: 400
    by: otter
    title: Support footnotes in Markdown
    body: Footnote markers come out as plain brackets. It would be nice to have them rendered at the end of the page.
    closed: completed
    comments:
      - {by: maintainer, body: "Implemented in #2."}
  - number: 3
    days_ago: 330
    by: heron
    title: Dev server crashes on large sites
    body: |
      With about 9,000 pages, `teapot serve` dies right after the first build.

      ```
      2025-03-02 09:14:07 INFO built 9120 pages in 41s
      Error: starting watcher: watch /home/heron/site/content: ENOSPC: System limit for number of file watchers reached
      ```
    comments:
      - {by: maintainer, body: "Can you share the output of `teapot doctor`?"}
      - by: badger
        body: |
          Same here on Debian. As a workaround, raise the kernel's limit:

          ```sh
          sudo sysctl fs.inotify.max_user_watches=524288
          ```
      - {by: heron, body: "Thanks @sample-badger, that worked!"}
      - {by: lynx, body: That fixed it for me too.}
  - number: 4
    days_ago: 300
    by: lynx
    title: Sitemap lists draft pages
    body: Pages marked as drafts are not published, but their addresses still appear in sitemap.xml.
    closed: completed
    comments:
      - {by: maintainer, body: Fixed in 1.4.2.}
  - number: 5
    days_ago: 260
    by: wren
    title: Dark mode for the default theme
    body: The default theme should follow the reader's system colour scheme.
  - number: 6
    days_ago: 210
    by: marten
    title: RSS feed dates ignore the configured time zone
    body: |
      My config sets `timezone: Asia/Tokyo`, but every post's date in the RSS feed is in UTC, so feed readers show
      morning posts under the previous day.
    comments:
      - by: wren
        body: Starting the build with `TZ=Asia/Tokyo teapot build` fixes it for me in the meantime.
  - number: 7
    days_ago: 180
    by: vole
    title: serve exits straight away in Docker
    body: |
      ```
      Error: starting watcher: watch /srv/docs: ENOSPC: System limit for number of file watchers reached
      ```
    closed: not_planned
    comments:
      - {by: maintainer, body: "Duplicate of #3"}
  - number: 8
    days_ago: 150
    by: otter
    title: Build fails when an image is missing
    body: |
      ```
      Error: resizing images: open static/img/banner.png: no such file or directory
      ```
      A warning would be kinder than stopping the build.
    closed: not_planned
  - number: 9
    days_ago: 120
    by: ibis
    title: Dev server will not start
    body: |
      ```
      Error: starting server: listen tcp 127.0.0.1:4000: bind: address already in use
      ```
    closed: completed
    comments:
      - {by: maintainer, body: Another program has that port. You can work around it by using `teapot serve --port 4001`.}
      - {by: ibis, body: That did the trick.}
  - number: 10
    days_ago: 90
    by: stoat
    title: Syntax highlighting for Zig
    body: Code blocks marked as zig are shown without colours.
  - number: 11
    days_ago: 60
    by: newt
    title: Second site cannot be previewed
    body: "With one site open, the next says `Error: starting server: listen tcp [::1]:4000: bind: address already in use`."
  - number: 12
    days_ago: 30
    by: crane
    title: Pagination skips the last post of each tag
    body: With ten posts to a page and eleven posts under a tag, the second page is never generated.
new:
  - number: 13
    by: finch
    title: Nothing works after moving to my new laptop
    body: |
      Fresh Ubuntu install, same project. The preview never opens and the terminal ends with:

          14:52:31 INFO built 7311 pages in 33s
          Error: starting watcher: watch /data/finch/handbook/pages: ENOSPC: System limit for number of file watchers reached
  - number: 14
    by: plover
    title: Wrong time zone for post dates in the feed
    body: I have the timezone set to Sydney in my config, yet RSS readers show each post's date in UTC, a day early.
  - number: 15
    by: gecko
    title: Export a site as an EPUB book
    body: I would love to read our handbook on an e-reader, with one chapter for each section.
release_day:
  - number: 16
    by: heron
    title: Builds fail since 3.0.0
    body: |
      Every build of our site stops at the same place:

          Error: rendering layouts: partial cache key collides with reserved name "_shell"
    comments:
      - by: maintainer
        body: "Sorry about this. As a workaround, set `partial_cache: false` in `teapot.yml` until the next release."
  - number: 17
    by: vole
    title: CI went red overnight
    body: 'We changed nothing. The log ends with `Error: rendering layouts: partial cache key collides with reserved name "_shell"`'
  - number: 18
    by: newt
    title: Help
    body: |
      My blog will not publish.

          [build] Error: rendering layouts: partial cache key collides with reserved name "_shell"
  - number: 19
    by: skink
    title: Is my theme broken?
    body: |
      ```
      09:14:02 INFO loading theme
      Error: rendering layouts: partial cache key collides with reserved name "_shell"
      ```
